/* The Queue: undecided holds and rehearsals, to review one after another. */
#include "db/waiting.h"
#include "engine/base/clock.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/workspace/agent_origin.h"
#include "tui/review/browser.h"
#include "tui/review/decide.h"
#include "tui/review/search.h"
#include "tui/widgets/box.h"
#include "tui/widgets/confirm.h"

#include <time.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };
enum { AGE_WIDTH = 4, ORIGIN_WIDTH = 8, ROOMY = 110, MOST_MARKS = 1000 };

typedef struct {
    Browser browser;
    Arena marked;
    HistoryPage marks; /* in that arena, with only their position, id, name and hash */
    time_t drawn_minute;
} QueueView;

static HistoryRow *find_mark(const QueueView *view, int64_t position)
{
    VEC_EACH (mark, &view->marks)
        if (mark->position == position)
            return mark;
    return NULL;
}

static void add_mark(QueueView *view, const HistoryRow *row)
{
    Arena *arena = &view->marked;
    VEC_PUSH(arena, &view->marks,
             (HistoryRow){row->position, .id = arena_strdup(arena, row->id),
                          .name = arena_strdup(arena, row->name),
                          .sha256 = arena_strdup(arena, row->sha256),
                          .is_rehearsal = row->is_rehearsal});
}

static void remove_mark(QueueView *view, HistoryRow *mark)
{
    *mark = view->marks.items[--view->marks.len];
}

static void drop_marks(QueueView *view)
{
    arena_free(&view->marked);
    view->marks = (HistoryPage){0};
}

/* A mark stays on its bytes when they are checked again, and goes when they leave the queue. */
static void follow_mark(QueueView *view, Db *db, HistoryRow *mark)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error shown_by_the_list = {0};
    HistoryPage now = {0};
    HistoryFilter filter = {.queue = true};
    int64_t position = 0;
    if (db && waiting_find(db, mark, &position, &shown_by_the_list) && position == mark->position)
        return;
    remove_mark(view, mark);
    filter.before = position + 1;
    if (position && history_list(db, &filter, 1, &arena, &now, &shown_by_the_list) && now.len)
        add_mark(view, now.items);
}

static void refresh(Console *console, void *state, bool entered)
{
    QueueView *view = state;
    AUTO_ERROR Error error = {0};
    if (!browser_refresh(&view->browser, entered) || !view->marks.len)
        return;
    Db *db = console_db(console, &error);
    for (size_t at = view->marks.len; at-- > 0;)
        follow_mark(view, db, &view->marks.items[at]);
    if (!view->marks.len) {
        drop_marks(view);
        browser_displace(&view->browser, "what was marked has left the queue");
    }
}

static const char *age(Arena *arena, const char *at)
{
    int64_t then;
    if (!clock_read(at, &then))
        return "?";
    long long seconds = time(NULL) - then;
    if (seconds < MINUTE)
        return "now";
    if (seconds < HOUR)
        return arena_printf(arena, "%lldm", seconds / MINUTE);
    return seconds < DAY ? arena_printf(arena, "%lldh", seconds / HOUR)
                         : arena_printf(arena, "%lldd", seconds / DAY);
}

static void draw_row(const void *context, int index, Pen *pen, Role role)
{
    AUTO_ARENA Arena arena = {0};
    const QueueView *view = context;
    const HistoryRow *row = &view->browser.feed.rows.items[index];
    bool marked = find_mark(view, row->position), roomy = pen->width >= ROOMY;
    bool held = row->verdict == VERDICT_HELD;
    Role verdict = list_role(role, held ? ROLE_HELD : ROLE_PASSED);
    Role muted = list_role(role, ROLE_MUTED), strong = list_role(role, ROLE_STRONG);
    Glyph sign = marked ? GLYPH_BLOCK : held ? GLYPH_HOLD : GLYPH_PASS;
    pen_printf(pen, marked ? list_role(role, ROLE_BLOCKED) : verdict, "%s ", glyph(sign));
    list_cell(pen, muted, AGE_WIDTH, age(&arena, row->at));
    AgentName agent;
    bool is_agents = agent_origin_read(&arena, row->origin, &agent);
    list_cell(pen, muted, ORIGIN_WIDTH, is_agents ? AGENT_ORIGIN : row->origin);
    list_cell(pen, verdict, roomy ? 32 : 16, held ? row->rules : row->state);
    list_path_cell(pen, list_role(role, ROLE_ACCENT), roomy ? 26 : 14, row->name);
    if (is_agents)
        pen_shortened(pen, strong, arena_printf(&arena, "on %s  ", agent.branch));
    else if (*row->project)
        pen_printf(pen, strong, "in %s  ", path_base(row->project));
    if (row->is_rehearsal)
        pen_shortened(pen, strong, arena_printf(&arena, "%s  ", row->changes));
    if (row->earlier)
        pen_printf(pen, strong, "(%s before) ", decision_state_name(row->earlier));
    pen_shortened(pen, role, row->title);
}

static void draw(void *state, Rect area)
{
    AUTO_ARENA Arena arena = {0};
    QueueView *view = state;
    Browser *browser = &view->browser;
    const ListView *list = &browser->feed.list;
    view->drawn_minute = time(NULL) / MINUTE;
    Rect box = browser_draw_panes(browser, area, int_min(list->count, area.height / 4));
    if (!box.height)
        return;
    Pen edge = box_draw(box, "Held for review", browser->focus == BROWSE_LIST);
    if (view->marks.len)
        pen_printf(&edge, ROLE_BLOCKED, "%s %zu marked to reject ", glyph(GLYPH_DOT),
                   view->marks.len);
    browser_draw_rows(browser, box, draw_row,
                      "Nothing waits for review.\n\nCode that is HELD arrives here as it is "
                      "checked, in this console or by `cagecheck check` anywhere else. F2 goes to "
                      "the editor, and F4 to all that was checked.");
    if (list->count && !browser->feed.more_above)
        box_caption(box, arena_printf(&arena, "%d of %zu", list->selected + 1,
                                      browser->console->queue_size));
    search_draw(browser, box);
}

static void mark(void *state, Act act)
{
    QueueView *view = state;
    if (act == ACT_BACK) {
        drop_marks(view);
        return;
    }
    const HistoryRow *row = feed_selected(&view->browser.feed);
    HistoryRow *marked = find_mark(view, row->position);
    if (marked)
        remove_mark(view, marked);
    else
        add_mark(view, row);
    view->browser.focus = BROWSE_LIST;
    browser_move(view, ACT_DOWN);
}

static void mark_all(Console *console, void *state)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    QueueView *view = state;
    HistoryPage page = {0};
    Db *db = console_db(console, &error);
    if (!db || !history_list(db, &view->browser.feed.filter, MOST_MARKS, &arena, &page, &error)) {
        console_show_error(console, &error);
        return;
    }
    drop_marks(view);
    VEC_EACH (row, &page)
        add_mark(view, row);
    if (page.len < console->queue_size)
        console_notify(console, ROLE_NOTICE, "marked the newest %zu", page.len);
}

static bool reject_marked(Console *console, void *state, const char *note, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    QueueView *view = state;
    Cleared cleared;
    Db *db = console_db(console, error);
    if (!db || !decision_clear_queue(db, &view->marks, DECISION_REJECTED, note, &cleared, error))
        return false;
    size_t count = cleared.rejected + cleared.dismissed;
    const char *dismissed =
        arena_printf(&arena, ", and dismissed %zu, whose approval stands", cleared.dismissed);
    console_notify(console, ROLE_NOTICE, "rejected %s%s%s",
                   text_counted(&arena, cleared.rejected, "receipt", "receipts"),
                   cleared.dismissed ? dismissed : "",
                   count < view->marks.len ? "; the others had left the queue" : "");
    view->browser.review.decided = count > 0;
    drop_marks(view);
    return true;
}

static void rejection_confirmed(Console *console, void *state)
{
    AUTO_ERROR Error error = {0};
    if (!reject_marked(console, state, NULL, &error))
        console_notify(console, ROLE_ERROR, "not rejected: %s", error.message);
}

static void describe_marked(void *state, Pager *body)
{
    AUTO_ARENA Arena arena = {0};
    const QueueView *view = state;
    pager_printf(body, ROLE_TEXT, "%s will leave the queue, and stay in History:",
                 text_counted(&arena, view->marks.len, "receipt", "receipts"));
    VEC_EACH (mark, &view->marks) {
        pager_begin(body, 2, ROLE_MUTED, "  %s  ", wording_short_id(&arena, mark->id));
        pager_add(body, ROLE_ACCENT, mark->name);
    }
}

static void reject(Console *console, void *state)
{
    Dialog *dialog =
        confirm_open(console, "Reject what is marked?", "Reject", rejection_confirmed, state);
    describe_marked(state, &dialog->body);
}

static void reject_with_reason(Console *console, void *state)
{
    decide_ask_why_rejected(console, (Rejection){describe_marked, reject_marked, state});
}

static bool has_rows(void *state)
{
    return ((Browser *)state)->feed.rows.len;
}

static bool has_marks(void *state)
{
    return ((QueueView *)state)->marks.len;
}

static bool can_unmark(void *state)
{
    return has_marks(state) && ((Browser *)state)->focus == BROWSE_LIST;
}

static const Handler handlers[] = {
    {ACT_REJECT, reject, .applies = has_marks},
    {ACT_REJECT_WITH_REASON, reject_with_reason, .applies = has_marks},
    {ACT_MARK, .applies = has_rows, .run_act = mark},
    {ACT_MARK_ALL, mark_all, .applies = has_rows},
    {ACT_BACK, .applies = can_unmark, .run_act = mark},
    {0},
};

/* Ages change by the minute, and matter only while they are on the screen. */
static Wait wait_for_ages(void *state)
{
    const Browser *browser = state;
    bool shown = browser->console->current->state == state && has_rows(state);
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
        (Browser){.console = console, .feed.filter.queue = true, .prefers_changes = true};
    return true;
}

static void close_view(void *state)
{
    QueueView *view = state;
    browser_free(&view->browser);
    drop_marks(view);
}

const View queue_view = {
    .name = "Queue",
    .shown_by = ACT_SHOW_QUEUE,
    .handlers = handlers,
    .shared_handlers = browser_handlers,
    .size = sizeof(QueueView),
    .open = open_view,
    .close = close_view,
    .draw = draw,
    .move = browser_move,
    .typing = search_is_typing,
    .type = search_type,
    .paste = search_paste,
    .refresh = refresh,
    .subject = review_subject,
    .wait = wait_for_ages,
    .wake = wake,
};
