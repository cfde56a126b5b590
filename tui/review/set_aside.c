/* Dismissing the receipt under review, and taking back its rejection or dismissal. */
#include "tui/review/handlers.h"
#include "tui/widgets/confirm.h"

static void put_on_record(Console *console, Review *review, DecisionState state)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    Record *record = &review->record;
    const char *done = state == DECISION_DISMISSED ? "dismissed" : "taken back";
    Db *db = review_is_as_asked(review, &error) ? console_db(console, &error) : NULL;
    review->decided =
        db && decision_answer(db, record, state, NULL, NULL, &error) == DECIDE_RECORDED;
    if (review->loaded)
        review_refresh(review);
    if (review->decided)
        console_notify(console, ROLE_NOTICE, "%s: receipt %s of %s%s", done,
                       wording_short_id(&arena, record->receipt.id), record->receipt.name,
                       record->queued ? ", which waits in the Queue again" : "");
    else
        console_notify(console, ROLE_ERROR, "not %s: %s", done, error.message);
}

static void dismissal_confirmed(Console *console, void *review)
{
    put_on_record(console, review, DECISION_DISMISSED);
}

static void taking_back_confirmed(Console *console, void *review)
{
    put_on_record(console, review, DECISION_NONE);
}

void set_aside_dismiss(Console *console, void *state)
{
    Dialog *dialog = confirm_open(console, "Dismiss it?", "Dismiss", dismissal_confirmed, state);
    pager_lines(review_ask(state, dialog), 0, ROLE_TEXT,
                "It leaves the Queue, neither approved nor rejected, and stays in History.");
}

void set_aside_take_back(Console *console, void *state)
{
    bool rejected = ((Review *)state)->record.current.state == DECISION_REJECTED;
    const char *title = rejected ? "Take back its rejection?" : "Take back its dismissal?";
    Dialog *dialog = confirm_open(console, title, "Take back", taking_back_confirmed, state);
    pager_lines(review_ask(state, dialog), 0, ROLE_TEXT,
                "A hold then waits in the Queue again. This approves nothing.");
}
