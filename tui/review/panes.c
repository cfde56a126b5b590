/* Lays a browser out: its list, the source and the receipt. */
#include "db/policies.h"
#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "tui/review/browser.h"
#include "tui/review/stamp.h"
#include "tui/widgets/box.h"

enum { WIDE = 130, STAMP_HEIGHT = 11, FEWEST_ROWS = 1, FRAME = 2 };

static void draw_source(Browser *browser, Rect box)
{
    if (browser->review.loaded)
        preview_draw(&browser->preview, &browser->review, box, &browser->focus, BROWSE_SOURCE);
    else
        box_pane(box, "Source", &browser->focus, BROWSE_SOURCE);
}

static void draw_receipt(Browser *browser, Rect box)
{
    if (browser->review.loaded)
        review_draw(&browser->review, box, &browser->focus, BROWSE_RECEIPT);
    else
        box_pane(box, "Receipt", &browser->focus, BROWSE_RECEIPT);
}

/* It cannot be scrolled, so it takes the rows that it needs. */
static void draw_no_receipt(Browser *browser, Rect *area)
{
    enum { USUAL = 7, LEFT_FOR_LIST = 5 };
    AUTO_PAGER Pager event = {0};
    HistoryRow row = *feed_selected(&browser->feed);
    Strings diff =
        text_words(frame_arena(), text_equal(row.kind, KIND_POLICY) ? row.title : "", "\n");
    row.at = clock_shown(frame_arena(), row.at);
    row.title = diff.len ? NULL : row.title;
    pages_write_event(&row, &event);
    VEC_EACH (line, &diff)
        pager_begin(&event, 1, **line == '+' ? ROLE_PASSED : ROLE_BLOCKED, "%s", *line);
    bool failed = browser->failure.text.size;
    Pager *pager = failed ? &browser->failure : &event;
    int wanted = int_max(USUAL, pager_rows(pager, box_inside(*area).width)) + FRAME;
    Rect box = rect_cut_bottom(
        area, int_min(wanted, int_max(area->height / 2, area->height - LEFT_FOR_LIST)));
    box_draw(box, failed ? "Receipt" : "Event", false);
    pager_draw_in_box(pager, box, false);
}

Rect browser_draw_panes(Browser *browser, Rect area, int wanted)
{
    /* While a search is typed, its line stays where it is. */
    wanted = browser->searching ? area.height : wanted;
    if (!browser->feed.rows.len || (browser->zoomed && browser->focus == BROWSE_LIST))
        return area;
    if (!browser->review.loaded && !browser->put_off) {
        draw_no_receipt(browser, &area);
        return area;
    }
    if (browser->zoomed) {
        (browser->focus == BROWSE_SOURCE ? draw_source : draw_receipt)(browser, area);
        return (Rect){0};
    }
    Rect list;
    bool reviews = review_has_changes(&browser->review) && browser->focus != BROWSE_SOURCE;
    if (area.width >= WIDE) {
        int height = int_clamp(wanted + FRAME, STAMP_HEIGHT, area.height * 2 / 5);
        list = rect_cut_top(&area, int_min(height, area.height / 2));
        Rect stamp = rect_cut_right(&list, STAMP_WIDTH);
        box_draw(stamp, "Verdict", false);
        if (browser->review.loaded)
            stamp_draw(&browser->review, box_inside(stamp));
        draw_source(browser, rect_cut_left(&area, area.width * (reviews ? 6 : 11) / 20));
    } else {
        /* Rows are scarce here, so the pane that has the focus gets most of them. */
        static const int sixths[] = {[BROWSE_LIST] = 3, [BROWSE_SOURCE] = 4, [BROWSE_RECEIPT] = 2};
        int most = browser->focus == BROWSE_LIST ? area.height * (reviews ? 1 : 2) / 5 + 1
                                                 : FEWEST_ROWS + FRAME;
        list = rect_cut_top(&area, int_clamp(wanted + FRAME, FEWEST_ROWS + FRAME, most));
        draw_source(browser,
                    rect_cut_top(&area, reviews ? int_max(FEWEST_ROWS + FRAME, area.height / 4)
                                                : (area.height * sixths[browser->focus] + 5) / 6));
    }
    draw_receipt(browser, area);
    return list;
}

void browser_draw_rows(Browser *browser, Rect box, ListDrawRow *draw_row, const char *empty)
{
    Feed *feed = &browser->feed;
    Rect inside = box_inside(box);
    list_draw(&feed->list, inside, browser->focus == BROWSE_LIST, draw_row, browser);
    if (!feed->more_above && !feed->more_below)
        box_scrollbar(box, feed->list.top, feed->list.count);
    if (!feed->rows.len && browser->failure.text.size)
        pager_draw(&browser->failure, rect_inset(inside, 1, 1), false);
    else if (!feed->rows.len)
        pager_draw_text(rect_inset(inside, 1, 1), ROLE_MUTED, empty);
}
