/* Approving and rejecting the receipt under review, with the dialogs that this takes. The review
 * must outlive them. Each action may be called only while its refusal is NULL. */
#include "engine/base/text.h"
#include "tui/review/handlers.h"
#include "tui/widgets/confirm.h"
#include "tui/widgets/menu.h"

enum { FEW_FILES = 6 };

static const Refusal *approve_refusal(const Review *review)
{
    const Record *record = &review->record;
    const ChangesPage *page = review->page_of_changes;
    /* The console's own refusal, which holds whatever the decision function would say. */
    if (record->receipt.verdict == VERDICT_BLOCKED)
        return REFUSAL("blocked",
                       "blocked code cannot be approved; change it or the policy, and check again");
    if (apply_is_due(review) && page && page->left_out == page->changes.list.len)
        return REFUSAL("none", "every change is left out; put one back, or reject it");
    if (record->applied.state == APPLY_DONE)
        return REFUSAL("done", "its changes are applied already");
    if (record->decision.state == DECISION_APPROVED && !decision_awaits_apply(record))
        return REFUSAL("done", "this code is approved already; rejecting revokes that");
    return decision_refusal(record, &review->console->policy);
}

static const char *approve_verb(const Review *review)
{
    return !apply_is_due(review)                     ? "Approve"
           : receipt_branch(&review->record.receipt) ? "Approve and merge"
                                                     : "Approve and apply";
}

/* Where there is no page to choose on, it stays as it was. */
static const char *left_out(const Review *review)
{
    const ChangesPage *page = review->page_of_changes;
    return page ? choice_to_text(&page->changes, changes_page_chosen(page))
                : review->record.current.left_out;
}

/* A refusal ends the question: asked again, it would be about what the person has not seen. So this
 * fails only where the same answer may be tried once more. */
static bool record_decision(Console *console, Review *review, DecisionState state, const char *note,
                            Error *error)
{
    Db *db = review_is_as_asked(review, error) ? console_db(console, error) : NULL;
    if (!db || (state == DECISION_APPROVED && !console_reload_policy(console, error)))
        return false;
    Record *record = &review->record;
    bool revokes = state == DECISION_REJECTED && record->revocable;
    DecideResult result =
        state == DECISION_APPROVED
            ? decision_approve_part(db, record, left_out(review), note, &console->policy, error)
            : decision_answer(db, record, state, note, NULL, error);
    review_refresh(review);
    review->decided = result == DECIDE_RECORDED;
    AUTO_ARENA Arena arena = {0};
    const char *id = wording_short_id(&arena, record->receipt.id);
    if (result == DECIDE_RECORDED && decision_awaits_apply(record))
        apply_now(console, review);
    else if (result == DECIDE_RECORDED)
        console_notify(console, ROLE_NOTICE, "%s receipt %s of %s%s%s", decision_state_name(state),
                       id, record->receipt.name, revokes ? ", which revokes its approval" : "",
                       revokes || state == DECISION_APPROVED ? share_offer(&arena, record) : "");
    else if (result == DECIDE_REFUSED)
        console_notify(console, ROLE_ERROR, "not %s: %s", decision_state_name(state),
                       error->message);
    return result != DECIDE_FAILED;
}

static void record_or_notify(Console *console, Review *review, DecisionState state,
                             const char *note)
{
    AUTO_ERROR Error error = {0};
    if (!record_decision(console, review, state, note, &error))
        console_notify(console, ROLE_ERROR, "not %s: %s", decision_state_name(state),
                       error.message);
}

static void approve_confirmed(Console *console, void *review)
{
    record_or_notify(console, review, DECISION_APPROVED, NULL);
}

static bool approve_with_note(Console *console, void *review, const char *note, Error *error)
{
    if (!decision_is_note(note))
        return error_set(error, "a note is required: say why this is safe to run");
    return record_decision(console, review, DECISION_APPROVED, note, error);
}

/* Asks for `y`, or if the receipt is HELD for a note, which may be a stock reason. */
static void approve(Console *console, Review *review)
{
    AUTO_ERROR Error error = {0};
    Db *db = console_db(console, &error);
    if (!db ||
        decision_try_approval(db, &review->record, &console->policy, &error) != DECIDE_RECORDED) {
        console_show_error(console, &error);
        return;
    }
    const char *part = review->record.current.left_out;
    bool stands = decision_awaits_apply(&review->record) &&
                  (!part || text_equal(part, left_out(review))),
         held = !stands && decision_needs_note(&review->record),
         rehearsed = record_is_rehearsal(&review->record);
    const char *verb = approve_verb(review);
    Dialog *dialog =
        stands ? confirm_open(console, "Apply the approved changes?", "Apply", apply_now, review)
        : held
            ? prompt_open(console, "Approve with a note", "Note", verb, approve_with_note, review)
            : confirm_open(console, rehearsed ? "Approve these changes?" : "Approve this code?",
                           verb, approve_confirmed, review);
    Pager *body = review_ask(review, dialog);
    if (held) {
        prompt_suggest(
            dialog, "Stock reason",
            reasons_to_approve(&dialog->arena, reasons_rules(&review->findings), rehearsed));
        pager_lines(body, 0, ROLE_TEXT, "You would vouch for what held it:");
        size_t told = 0;
        VEC_EACH (worded, &review->findings)
            if (!rehearsed ||
                (pages_is_among_changes(worded->finding) ? !told++
                                                         : worded->finding->action != ACTION_NOTE))
                pages_write_headline(worded, body);
    } else if (!rehearsed) {
        pager_lines(body, 0, ROLE_TEXT,
                    "It ran to its end in the cage, and nothing blocked or held it.");
    }
    if (rehearsed)
        apply_describe(review, body);
    const Run *run = rehearsed ? NULL : review->record.receipt.run;
    pages_write_cautions(&review->record, body);
    if (run && !run->files.len)
        pager_lines(body, 0, ROLE_MUTED, "It left no files in this run.");
    /* The cautions name the first few; a person who approves is owed all of them. */
    if (run && run->files.len > FEW_FILES) {
        pager_lines(body, 0, ROLE_TEXT, "\nAll that it wrote:");
        VEC_EACH (file, &run->files)
            pager_begin(body, 2, ROLE_ACCENT, "  %s", file->name);
    }
}

static bool reject_with_note(Console *console, void *review, const char *note, Error *error)
{
    return record_decision(console, review, DECISION_REJECTED, decision_is_note(note) ? note : NULL,
                           error);
}

static void ask_about(const Rejection *rejection, Dialog *dialog)
{
    dialog->decides = true;
    rejection->describe(rejection->context, &dialog->body);
}

static void reason_chosen(Console *console, void *context, size_t index)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    const Rejection *asked = context;
    Strings reasons = reasons_to_reject(&arena, asked->found);
    if (index + 1 == reasons.len)
        ask_about(asked, prompt_open(console, "Reject", "Reason", "Reject", asked->reject,
                                     asked->context));
    else if (!asked->reject(console, asked->context, reasons.items[index], &error))
        console_notify(console, ROLE_ERROR, "not rejected: %s", error.message);
}

void decide_ask_why_rejected(Console *console, Rejection rejection)
{
    Arena arena = {0};
    Strings reasons = reasons_to_reject(&arena, rejection.found);
    Dialog *dialog = menu_open(console, "Reject because", reasons.items, reasons.len, reason_chosen,
                               arena_copy(&arena, &rejection, sizeof rejection));
    dialog->arena = arena;
    ask_about(&rejection, dialog);
}

static void describe_rejected(void *context, Pager *body)
{
    const Review *review = context;
    review_write_name(review, body);
    if (review->record.revocable)
        pager_lines(body, 0, ROLE_HELD,
                    review->record.current.state
                        ? "This revokes its approval."
                        : "This revokes the approval that another check of these bytes has.");
}

/* A rejection is made at once: it is the safe direction, and a later approval undoes it. But not if
 * the approval that would go is another receipt's, and so not what the person has in view. */
static void reject(Console *console, Review *review, bool asks_why)
{
    const Record *record = &review->record;
    review->asking = true;
    if (asks_why || (record->revocable && (record->queued || !record->current.state)))
        decide_ask_why_rejected(console, (Rejection){describe_rejected, reject_with_note, review,
                                                     reasons_rules(&review->findings)});
    else
        record_or_notify(console, review, DECISION_REJECTED, NULL);
}

/* The key may have been on its way before the person could see that the selection had changed. */
static void decide(void *state, Act act)
{
    Review *review = state;
    Console *console = review->console;
    if (console->displaced)
        console_notify(console, ROLE_ERROR,
                       "what you had chosen has left the list; press the key again for %s",
                       review->record.receipt.name);
    else if (act == ACT_DISMISS)
        set_aside_dismiss(console, review);
    else if (act == ACT_APPROVE)
        approve(console, review);
    else
        reject(console, review, act == ACT_REJECT_WITH_REASON);
    console->displaced = false;
}

void decide_offer(const Review *review, Offers *offers)
{
    const Record *record = &review->record;
    const Refusal *refusal = review_refusal(review);
    bool stands = record->current.state == DECISION_APPROVED;
    bool can_dismiss = review->loaded && !decision_queue_refusal(record, DECISION_DISMISSED);
    bool can_take_back = review->loaded && !decision_queue_refusal(record, DECISION_NONE);
    const Handler rows[] = {
        {ACT_APPROVE, true, .run_act = decide,
         .refusal = refusal ? refusal : approve_refusal(review), .label = approve_verb(review)},
        {ACT_REVOKE, stands, .run_act = decide, .refusal = refusal},
        {ACT_REJECT, !stands, .run_act = decide, .refusal = refusal},
        {ACT_REJECT_WITH_REASON, true, .run_act = decide, .refusal = refusal},
        {ACT_DISMISS, can_dismiss, .run_act = decide, .refusal = refusal},
        {ACT_TAKE_BACK, can_take_back, set_aside_take_back, .refusal = refusal},
    };
    offers_add(offers, rows, ARRAY_LEN(rows));
}
