#include "tui/review/search.h"

#include "tui/widgets/line.h"

enum { LONGEST_SEARCH = 256 };

bool search_is_typing(void *state)
{
    Browser *browser = state;
    browser->searching &= browser->focus == BROWSE_LIST;
    return browser->searching;
}

void search_type(void *state, Key key)
{
    Browser *browser = state;
    if (key == K_ENTER)
        browser->searching = false;
    else if (browser->search.text.size < LONGEST_SEARCH)
        edit_type_key(&browser->search, key);
}

void search_paste(Console *console, void *state, Bytes text)
{
    Document *search = &((Browser *)state)->search;
    if (search->text.size + text.size > LONGEST_SEARCH) {
        console_notify(console, ROLE_ERROR, "nothing was pasted: a search holds at most %d bytes",
                       LONGEST_SEARCH);
        return;
    }
    AUTO_BUF Buf line = {0};
    line_flatten(&line, text, " ");
    document_replace(search, search->cursor, 0, buf_bytes(&line));
}

void search_clear(Browser *browser)
{
    document_free(&browser->search);
    browser->feed.filter.search = NULL;
    browser->searching = false;
}

void search_act(void *state, Act act)
{
    Browser *browser = state;
    if (act == ACT_SEARCH) {
        browser->searching = true;
    } else if (act == ACT_ERASE_SEARCH) {
        document_replace(&browser->search, 0, browser->search.cursor, bytes_of(""));
    } else {
        search_clear(browser);
        browser_restart(browser);
    }
}

bool search_can_start(void *state)
{
    return ((Browser *)state)->focus == BROWSE_LIST && !search_is_typing(state);
}

bool search_can_lift(void *state)
{
    const Browser *browser = state;
    return browser->searching ||
           (browser->search.text.size && browser->focus == BROWSE_LIST && !browser->zoomed);
}

void search_draw(const Browser *browser, Rect box)
{
    if (!browser->searching && !browser->search.text.size)
        return;
    Rect line = rect_inset(rect_cut_bottom(&box, 1), 1, 0);
    Pen pen = pen_at(rect_cut_left(&line, 2), 0);
    pen_text(&pen, ROLE_KEY, " /");
    pen = line_draw(&browser->search, line, ROLE_STRONG, browser->searching);
    pen_text(&pen, ROLE_STRONG, " ");
}
