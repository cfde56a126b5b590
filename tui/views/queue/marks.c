/* Marks rows, and rejects or dismisses them together. */
#include "db/waiting.h"
#include "engine/base/text.h"
#include "tui/review/handlers.h"
#include "tui/views/queue/state.h"
#include "tui/widgets/confirm.h"

enum { MOST_MARKS = 1000 };

HistoryRow *marks_find(const QueueView *view, int64_t position)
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

void marks_follow(Console *console, QueueView *view)
{
    AUTO_ERROR Error error = {0};
    if (!view->marks.len)
        return;
    Db *db = console_db(console, &error);
    for (size_t at = view->marks.len; at-- > 0;)
        follow_mark(view, db, &view->marks.items[at]);
    if (!view->marks.len) {
        drop_marks(view);
        browser_displace(&view->browser, "what was marked has left the queue");
    }
}

static bool add_marks(Console *console, QueueView *view, QueuePart part)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    HistoryPage page = {0};
    HistoryFilter filter = view->browser.feed.filter;
    filter.part = part;
    size_t before = view->marks.len;
    Db *db = console_db(console, &error);
    if (!db || !history_list(db, &filter, MOST_MARKS, &arena, &page, &error))
        console_show_error(console, &error);
    VEC_EACH (row, &page)
        if (!marks_find(view, row->position) && view->marks.len < MOST_MARKS)
            add_mark(view, row);
    if (view->marks.len == MOST_MARKS)
        console_notify(console, ROLE_NOTICE, "marked the newest %d", MOST_MARKS);
    return view->marks.len > before;
}

void marks_change(void *state, Act act)
{
    QueueView *view = state;
    Console *console = view->browser.review.console;
    const HistoryRow *row = feed_selected(&view->browser.feed);
    HistoryRow *marked = row ? marks_find(view, row->position) : NULL;
    if (act == ACT_BACK || !row) {
        drop_marks(view);
    } else if (act == ACT_MARK_ALL) {
        if (!add_marks(console, view, row->part))
            add_marks(console, view, QUEUE_WHOLE);
    } else {
        if (marked)
            remove_mark(view, marked);
        else
            add_mark(view, row);
        view->browser.focus = BROWSE_LIST;
        browser_move(view, ACT_DOWN);
    }
}

static bool clear_marked(Console *console, void *state, const char *note, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    QueueView *view = state;
    Cleared cleared;
    Db *db = console_db(console, error);
    if (!db || !decision_clear_queue(db, &view->marks, view->clearing, note, &cleared, error))
        return false;
    size_t count = cleared.rejected + cleared.dismissed;
    bool rejecting = view->clearing == DECISION_REJECTED;
    const char *spared =
        arena_printf(&arena, ", and dismissed %zu, whose approval stands", cleared.dismissed);
    console_notify(
        console, ROLE_NOTICE, "%s %s%s%s", decision_state_name(view->clearing),
        text_counted(&arena, rejecting ? cleared.rejected : count, "receipt", "receipts"),
        rejecting && cleared.dismissed ? spared : "",
        count < view->marks.len ? "; the others had left the queue" : "");
    view->browser.review.decided = count > 0;
    view->cleared.len = 0;
    VEC_EACH (mark, &view->marks)
        VEC_PUSH(NULL, &view->cleared, mark->position);
    drop_marks(view);
    return true;
}

static void confirmed(Console *console, void *state)
{
    AUTO_ERROR Error error = {0};
    if (!clear_marked(console, state, NULL, &error))
        console_notify(console, ROLE_ERROR, "not %s: %s",
                       decision_state_name(((QueueView *)state)->clearing), error.message);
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

void marks_clear_queue(void *state, Act act)
{
    QueueView *view = state;
    Console *console = view->browser.review.console;
    bool rejecting = act != ACT_DISMISS;
    view->clearing = rejecting ? DECISION_REJECTED : DECISION_DISMISSED;
    if (act == ACT_REJECT_WITH_REASON) {
        decide_ask_why_rejected(console, (Rejection){describe_marked, clear_marked, state});
        return;
    }
    Dialog *dialog =
        confirm_open(console, rejecting ? "Reject what is marked?" : "Dismiss what is marked?",
                     rejecting ? "Reject" : "Dismiss", confirmed, state);
    describe_marked(state, &dialog->body);
}
