/* The search line of a browser's list. */
#include "tui/review/browser.h"

#include "app/query.h"
#include "tui/widgets/field.h"

enum { LONGEST_SEARCH = 256, CAPTION_ROOM = 14, FRAME = 4 };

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
    else
        (void)field_press(&browser->search, key, LONGEST_SEARCH);
}

void search_paste(Console *console, void *state, Bytes text)
{
    if (!field_paste(&((Browser *)state)->search, text, " ", LONGEST_SEARCH))
        console_notify(console, ROLE_ERROR, "nothing was pasted: a search holds at most %d bytes",
                       LONGEST_SEARCH);
}

void search_clear(Browser *browser)
{
    document_free(&browser->search);
    feed_ask(&browser->feed, "");
    free(browser->completion.line);
    browser->completion.line = NULL;
    browser->searching = false;
}

void search_set(Browser *browser, const char *line)
{
    document_replace(&browser->search, 0, browser->search.text.size, bytes_of(line));
    browser->focus = BROWSE_LIST;
    browser->zoomed = false;
}

/* The line that is being completed, which stays while one completion follows another. */
static const char *uncompleted(const Browser *browser)
{
    return browser->completion.line && browser->completion.revision == browser->search.revision
               ? browser->completion.line
               : buf_text(&browser->search.text);
}

static Strings completions(const Browser *browser, Arena *arena, size_t *word)
{
    AUTO_ERROR Error shown_by_the_list = {0};
    return query_complete(console_db(browser->review.console, &shown_by_the_list), arena,
                          uncompleted(browser), word);
}

static void complete(Browser *browser)
{
    AUTO_ARENA Arena arena = {0};
    size_t word;
    const char *line = arena_strdup(&arena, uncompleted(browser));
    Strings found = completions(browser, &arena, &word);
    if (!found.len)
        return;
    bool again = uncompleted(browser) == browser->completion.line;
    size_t turn = again ? (browser->completion.turn + 1) % found.len : 0;
    search_set(browser, arena_printf(&arena, "%.*s%s", (int)word, line, found.items[turn]));
    free(browser->completion.line);
    browser->completion.line = found.len > 1 ? mem_strdup(line) : NULL;
    browser->completion.turn = turn;
    browser->completion.revision = browser->search.revision;
}

void search_act(void *state, Act act)
{
    Browser *browser = state;
    if (act == ACT_SEARCH) {
        browser->searching = true;
    } else if (act == ACT_NEXT_PANE) {
        complete(browser);
    } else if (act == ACT_ERASE_SEARCH) {
        document_replace(&browser->search, 0, browser->search.cursor, bytes_of(""));
    } else {
        search_clear(browser);
        browser_restart(browser);
    }
}

bool search_leaves_room(const Browser *browser, Rect box)
{
    return cell_width(buf_bytes(&browser->search.text)) + CAPTION_ROOM + FRAME < box.width;
}

void search_draw(const Browser *browser, Rect box)
{
    if (!browser->searching && !browser->search.text.size)
        return;
    Rect line = rect_inset(rect_cut_bottom(&box, 1), 1, 0);
    Pen pen = pen_at(rect_cut_left(&line, 2), 0);
    pen_text(&pen, ROLE_KEY, " /");
    pen = field_draw(&browser->search, line, ROLE_STRONG, browser->searching);
    pen_text(&pen, ROLE_STRONG, " ");
    size_t word;
    Strings found = browser->searching ? completions(browser, frame_arena(), &word) : (Strings){0};
    pen.width -= CAPTION_ROOM;
    VEC_EACH (each, &found) {
        const char *value = strchr(*each, ':') + 1, *shown = *value ? value : *each;
        if (cell_width(bytes_of(shown)) + 2 > pen_room(&pen))
            break;
        pen_printf(&pen, ROLE_MUTED, "%s%s ", each == found.items ? " " : "", shown);
    }
}
