/* The Queue: undecided holds and rehearsals, to review one after another. */
#include "app/queue.h"
#include "engine/base/clock.h"
#include "engine/base/path.h"
#include "engine/workspace/agent_origin.h"
#include "tui/review/stamp.h"
#include "tui/views/queue/state.h"
#include "tui/widgets/box.h"

#include <sys/param.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };
enum { AGE_WIDTH = 4, ORIGIN_WIDTH = 8, ROOMY = 110 };

static void refresh(Console *console, void *state, bool entered)
{
    QueueView *view = state;
    AUTO_ERROR Error shown_by_the_list = {0};
    Db *db = console_db(console, &shown_by_the_list);
    if (db && (entered || view->drawn_minute != time(NULL) / MINUTE) && queue_tidy(db))
        console->changes++;
    if (!browser_refresh(&view->browser, entered) || view->counted == console->changes)
        return;
    view->counted = console->changes;
    if (db && waiting_count(db, QUEUE_WHOLE, &console->queue_size, &shown_by_the_list))
        (void)waiting_count(db, QUEUE_UNFINISHED, &view->unfinished, &shown_by_the_list);
    marks_follow(console, view);
}

static const char *age(const char *at)
{
    int64_t then;
    if (!clock_read(at, &then))
        return "?";
    long long seconds = time(NULL) - then;
    if (seconds < MINUTE)
        return "now";
    if (seconds < HOUR)
        return frame_printf("%lldm", seconds / MINUTE);
    return seconds < DAY ? frame_printf("%lldh", seconds / HOUR)
                         : frame_printf("%lldd", seconds / DAY);
}

static void draw_row(const void *context, int index, Pen *pen, Role role)
{
    const QueueView *view = context;
    const HistoryRow *row = &view->browser.feed.rows.items[index];
    bool marked = marks_find(view, row->position), roomy = pen->width >= ROOMY;
    bool held = row->verdict == VERDICT_HELD, unfinished = row->part == QUEUE_UNFINISHED;
    const VerdictLook *look = &verdict_looks[row->verdict];
    Role verdict = list_role(role, unfinished ? ROLE_TEXT : look->role);
    Role muted = list_role(role, ROLE_MUTED), strong = list_role(role, ROLE_STRONG);
    Glyph sign = marked ? GLYPH_BLOCK : unfinished ? GLYPH_NOTE : look->sign;
    pen_printf(pen, marked ? list_role(role, ROLE_BLOCKED) : verdict, "%s ", glyph(sign));
    list_cell(pen, muted, AGE_WIDTH, age(row->at));
    AgentName agent;
    bool is_agents = agent_origin_read(frame_arena(), row->origin, &agent);
    list_cell(pen, muted, ORIGIN_WIDTH, is_agents ? AGENT_ORIGIN : row->origin);
    list_cell(pen, verdict, roomy ? 32 : 16, held ? row->rules : row->state);
    list_path_cell(pen, list_role(role, ROLE_ACCENT), roomy ? 26 : 14, row->name);
    if (is_agents && !row->is_rehearsal)
        pen_shortened(pen, strong, frame_printf("on %s  ", agent.branch));
    else if (*row->project)
        pen_printf(pen, strong, "in %s  ", path_base(row->project));
    if (row->is_rehearsal)
        pen_shortened(pen, strong, frame_printf("%s  ", row->changes));
    if (row->earlier)
        pen_printf(pen, strong, "(%s before) ", decision_state_name(row->earlier));
    pen_shortened(pen, role, row->title);
}

static const char *why_empty(const Browser *browser)
{
    if (browser->search.text.size)
        return "Nothing that waits matches. Esc lifts the search.";
    return "Nothing waits for review.\n\nCode that is HELD arrives here as it is checked, in this "
           "console or by `cagecheck check` anywhere else. F2 goes to the editor, and F4 to all "
           "that was checked.";
}

/* The heading stays at the list's edge while the rows that it parts are out of view. */
static void place_heading(QueueView *view)
{
    Feed *feed = &view->browser.feed;
    ListView *list = &feed->list;
    bool is_searched = view->browser.search.text.size;
    list->heading_at = 0;
    while (list->heading_at < list->count &&
           feed->rows.items[list->heading_at].part != QUEUE_UNFINISHED)
        list->heading_at++;
    if (is_searched ? list->heading_at < list->count : view->unfinished > 0)
        list->heading = is_searched
                            ? QUEUE_UNFINISHED_HEADING
                            : frame_printf(QUEUE_UNFINISHED_HEADING ": %zu", view->unfinished);
}

static void draw(void *state, Rect area)
{
    QueueView *view = state;
    Browser *browser = &view->browser;
    ListView *list = &browser->feed.list;
    view->drawn_minute = time(NULL) / MINUTE;
    place_heading(view);
    Rect box = browser_draw_panes(browser, area,
                                  int_min(list->count, area.height / 4) + (list->heading != NULL));
    if (box.height) {
        Pen edge = box_pane(box, "Held for review", &browser->focus, BROWSE_LIST);
        if (view->unfinished)
            pen_printf(&edge, ROLE_HELD, "%s %zu to judge ", glyph(GLYPH_DOT),
                       browser->review.console->queue_size -
                           MIN(view->unfinished, browser->review.console->queue_size));
        if (view->marks.len)
            pen_printf(&edge, ROLE_BLOCKED, "%s %zu marked ", glyph(GLYPH_DOT), view->marks.len);
        browser_draw_rows(browser, box, draw_row, why_empty(browser));
        search_draw(browser, box);
        size_t total =
            browser->search.text.size ? (size_t)list->count : browser->review.console->queue_size;
        if (list->count && !browser->feed.more_above)
            box_caption(box, frame_printf(
                                 "%d of %zu%s", list->selected + 1, total,
                                 browser->search.text.size && browser->feed.more_below ? "+" : ""));
    }
    list->heading = NULL;
}

static void offer(void *state, Offers *offers)
{
    const Browser *browser = state;
    bool has_rows = browser->feed.rows.len, has_marks = ((QueueView *)state)->marks.len;
    /* The footer names the key for taking back where there is room, or a likely use. */
    bool is_crowded = has_rows && !browser->review.console->notice.text.size;
    const Handler rows[] = {
        {ACT_REJECT, has_marks, .run_act = marks_clear_queue},
        {ACT_REJECT_WITH_REASON, has_marks, .run_act = marks_clear_queue},
        {ACT_DISMISS, has_marks, .run_act = marks_clear_queue},
        {ACT_TAKE_BACK, true, take_back_offer, .label = is_crowded ? "" : NULL},
        {ACT_MARK, has_rows, .run_act = marks_change},
        {ACT_MARK_ALL, has_rows, .run_act = marks_change},
        {ACT_BACK, has_marks && browser->focus == BROWSE_LIST, .run_act = marks_change},
    };
    browser_offer(state, offers);
    offers_add(offers, rows, ARRAY_LEN(rows));
}

/* Ages change by the minute, and matter only while they are on the screen. */
static Wait wait_for_ages(void *state)
{
    const Browser *browser = state;
    bool shown = browser->review.console->current->state == state && browser->feed.rows.len;
    return (Wait){-1, shown ? (int)(MINUTE - time(NULL) % MINUTE) * 1000 : -1};
}

static bool wake(Console *console, void *state)
{
    (void)console;
    return ((QueueView *)state)->drawn_minute != time(NULL) / MINUTE;
}

static bool open_view(Console *console, void *state, Error *error)
{
    (void)error;
    *(Browser *)state =
        (Browser){.review.console = console, .feed.filter.queue = true, .prefers_changes = true};
    return true;
}

static void close_view(void *state)
{
    QueueView *view = state;
    browser_free(&view->browser);
    arena_free(&view->marked);
    VEC_FREE(&view->cleared);
}

const View queue_view = {
    .name = "Queue",
    .shown_by = ACT_SHOW_QUEUE,
    .offer = offer,
    .size = sizeof(QueueView),
    .open = open_view,
    .close = close_view,
    .draw = draw,
    .move = browser_move,
    .typing = search_is_typing,
    .type = search_type,
    .paste = search_paste,
    .find = browser_find,
    .refresh = refresh,
    .finish = browser_finish,
    .subject = review_subject,
    .wait = wait_for_ages,
    .wake = wake,
};
