/* History: every receipt and decision, to search and to go back to. */
#include "app/approved_file.h"
#include "app/query.h"
#include "tui/views/history/state.h"
#include "tui/widgets/box.h"

static const char *why_empty(const Browser *browser)
{
    if (strcmp(buf_text(&browser->search.text), "is:standing") == 0)
        return "No approval stands. Esc goes back to all of History.";
    if (browser->search.text.size)
        return "Nothing matches. Esc lifts the search.\n\n"
               "A word of under three letters is found only whole.";
    return "Nothing has been checked yet.\n\n"
           "F2 goes to the editor: paste some Python there, and press F5.";
}

/* Among the approvals, a diff leads from the approved code to its file as that is now. */
static void aim_preview(Browser *browser)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error shown_by_the_list = {0};
    Preview *preview = &browser->preview;
    const HistoryRow *row = feed_selected(&browser->feed);
    if (!row || !browser->review.loaded || preview->looks_ahead == browser->feed.filter.standing)
        return;
    Db *db = console_db(browser->review.console, &shown_by_the_list);
    if (!preview->looks_ahead)
        preview_look_ahead(preview, approved_file_code_now(&arena, row));
    else if (db)
        preview_load(preview, db, &browser->review);
}

static void draw(void *state, Rect area)
{
    Browser *browser = state;
    const Feed *feed = &browser->feed;
    aim_preview(browser);
    Rect box = browser_draw_panes(browser, area, feed->list.count);
    if (!box.height)
        return;
    bool standing = feed->filter.standing;
    Pen edge =
        box_pane(box, standing ? "Standing approvals" : "History", &browser->focus, BROWSE_LIST);
    if (!standing && !browser->searching && feed->rows.len)
        pen_printf(&edge, ROLE_MUTED, "%s %s Overview  %s Approvals ", glyph(GLYPH_DOT),
                   actions_key_name(frame_arena(), ACT_OVERVIEW, false),
                   actions_key_name(frame_arena(), ACT_APPROVALS, false));
    browser_draw_rows(browser, box, standing ? history_draw_approval : history_draw_row,
                      why_empty(browser));
    if (feed->rows.len && !feed->more_above && search_leaves_room(browser, box))
        box_caption(box, frame_printf("%d of %d%s", feed->list.selected + 1, feed->list.count,
                                      feed->more_below ? "+" : ""));
    search_draw(browser, box);
}

static void refresh(Console *console, void *state, bool entered)
{
    (void)console;
    browser_refresh(state, entered);
}

static void ask(void *state, Act act)
{
    AUTO_ARENA Arena arena = {0};
    Browser *browser = state;
    const char *line = buf_text(&browser->search.text);
    if (act == ACT_REPORT)
        history_ask_report(browser->review.console, line);
    else if (act == ACT_APPROVALS)
        search_set(browser, query_with(&arena, line, "is",
                                       browser->feed.filter.standing ? NULL : "standing"));
    else
        search_set(browser,
                   query_with(&arena, "", "sha256", feed_selected(&browser->feed)->sha256));
}

static void offer(void *state, Offers *offers)
{
    const HistoryRow *row = feed_selected(&((Browser *)state)->feed);
    const Handler rows[] = {
        {ACT_FILTER, true, history_ask_filter},
        {ACT_SAME_BYTES, row && *row->sha256, .run_act = ask},
        {ACT_OVERVIEW, true, history_show_overview},
        {ACT_APPROVALS, true, .run_act = ask},
        {ACT_REPORT, true, .run_act = ask},
    };
    browser_offer(state, offers);
    offers_add(offers, rows, ARRAY_LEN(rows));
}

void history_view_show_rule(Console *console, RuleId rule)
{
    AUTO_ARENA Arena arena = {0};
    search_set(console_show(console, &history_view),
               query_with(&arena, "", "rule", rule_get(rule)->id));
}

static bool open_view(Console *console, void *state, Error *error)
{
    (void)error;
    *(Browser *)state =
        (Browser){.review.console = console, .feed.filter = {.events = true, .files = true}};
    return true;
}

const View history_view = {
    .name = "History",
    .shown_by = ACT_SHOW_HISTORY,
    .offer = offer,
    .size = sizeof(Browser),
    .open = open_view,
    .close = browser_free,
    .draw = draw,
    .move = browser_move,
    .typing = search_is_typing,
    .type = search_type,
    .paste = search_paste,
    .find = browser_find,
    .refresh = refresh,
    .finish = browser_finish,
    .subject = review_subject,
};
