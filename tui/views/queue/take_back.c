/* Brings back what was last rejected or dismissed, which the Queue no longer lists. */
#include "db/transaction.h"
#include "db/waiting.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "tui/views/queue/state.h"
#include "tui/widgets/menu.h"

enum { TAKE_BACK_ROWS = 12 };

typedef struct {
    QueueView *view;
    Positions rows; /* after these, the menu has all that were cleared together */
} TakeBackMenu;

/* What was decided anew meanwhile is passed over. */
static bool take_back(Db *db, const Positions *positions, size_t *count, Error *error)
{
    if (!transaction_begin(db, DB_WRITE, error))
        return false;
    bool ok = true;
    VEC_EACH (position, positions) {
        AUTO_RECORD Record record = {.position = *position};
        ok = ok && approval_read(db, &record, error);
        if (ok && !decision_queue_refusal(&record, DECISION_NONE)) {
            ok = decision_make(db, &record, DECISION_NONE, NULL, NULL, error) == DECIDE_RECORDED;
            ++*count;
        }
    }
    return transaction_end(db, ok, error);
}

static void chosen(Console *console, void *state, size_t index)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    const TakeBackMenu *offer = state;
    QueueView *view = offer->view;
    int64_t position = index < offer->rows.len ? offer->rows.items[index] : 0;
    size_t count = 0;
    Db *db = console_db(console, &error);
    if (!db ||
        !take_back(db, position ? &(Positions){&position, 1} : &view->cleared, &count, &error)) {
        console_notify(console, ROLE_ERROR, "not taken back: %s", error.message);
        return;
    }
    console_notify(console, ROLE_NOTICE, "took back %s",
                   text_counted(&arena, count, "receipt", "receipts"));
    browser_go_to(&view->browser, position ? position : FEED_NEWEST);
    VEC_FREE(&view->cleared);
}

void take_back_offer(Console *console, void *state)
{
    AUTO_ERROR Error error = {0};
    QueueView *view = state;
    AUTO_ARENA Arena own = {0};
    Arena *arena = &own;
    TakeBackMenu *offer = ARENA_NEW(arena, TakeBackMenu);
    offer->view = view;
    Positions recent = {0};
    Strings choices = {0};
    Db *db = console_db(console, &error);
    if (!db || !waiting_list_cleared(db, TAKE_BACK_ROWS, arena, &recent, &error)) {
        console_show_error(console, &error);
        return;
    }
    VEC_EACH (position, &recent) {
        AUTO_ERROR Error shown_in_history = {0};
        AUTO_RECORD Record record = {.position = *position};
        if (!approval_read(db, &record, &shown_in_history) ||
            decision_queue_refusal(&record, DECISION_NONE))
            continue;
        const Receipt *receipt = &record.receipt;
        VEC_PUSH(arena, &offer->rows, *position);
        strings_printf(arena, &choices, "%-9s %s %s: %s",
                       record.current.state == DECISION_REJECTED ? "rejected" : "dismissed",
                       wording_short_id(arena, receipt->id), path_base(receipt->name),
                       wording_title(arena, receipt));
    }
    if (!choices.len) {
        console_notify(console, ROLE_NOTICE, "nothing was rejected or dismissed of late");
        return;
    }
    if (view->cleared.len > 1)
        strings_printf(arena, &choices, "All %zu that were last cleared together",
                       view->cleared.len);
    Dialog *dialog = menu_open(console, "Take back", choices.items, choices.len, chosen, offer);
    dialog->arena = own;
    own = (Arena){0};
    pager_lines(&dialog->body, 0, ROLE_MUTED, "A hold waits again. History has older ones.");
    dialog->width = DIALOG_WIDTH;
    dialog->decides = true;
}
