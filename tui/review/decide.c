#include "tui/review/decide.h"

#include "engine/base/text.h"
#include "tui/review/apply.h"
#include "tui/review/reasons.h"
#include "tui/review/share.h"
#include "tui/widgets/confirm.h"
#include "tui/widgets/menu.h"

enum { FEW_FILES = 6 };

static const Refusal unchecked = {"not yet", "there is no verdict yet; check the code first"};
static const Refusal running = {"running", "the check is still running; wait, or cancel it"};
static const Refusal stale = {"stale", "the code was edited after its check; check it again"};
static const Refusal blocked = {
    "blocked", "blocked code cannot be approved; change it or the policy, and check again"};
static const Refusal approved = {"done", "this code is approved already; rejecting revokes that"};

const Refusal *decide_reject_refusal(Console *console, void *state)
{
    (void)console;
    const Review *review = state;
    if (!review->loaded)
        return review->pending ? &running : &unchecked;
    return review->stale ? &stale : NULL;
}

const Refusal *decide_approve_refusal(Console *console, void *state)
{
    const Review *review = state;
    const Refusal *refusal = decide_reject_refusal(console, state);
    if (refusal)
        return refusal;
    /* The console's own refusal, which holds whatever the decision function would say. */
    if (review->record.receipt.verdict == VERDICT_BLOCKED)
        return &blocked;
    const ChangesPage *page = review->page_of_changes;
    if (apply_is_due(state) && page && page->left_out == page->changes.list.len)
        return REFUSAL("none", "every change is left out; put one back, or reject it");
    if (apply_is_done(state))
        return REFUSAL("done", "its changes are applied already");
    if (review->record.decision.state == DECISION_APPROVED &&
        !decision_awaits_apply(&review->record))
        return &approved;
    return decision_refusal(&review->record, &console->policy);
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

static void apply_confirmed(Console *console, void *review)
{
    apply_now(console, review);
}

void decide_approve(Console *console, void *state)
{
    Review *review = state;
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
         applies = apply_is_due(review), held = !stands && decision_needs_note(&review->record),
         rehearsed = record_is_rehearsal(&review->record);
    const char *verb = !applies                                  ? "Approve"
                       : receipt_branch(&review->record.receipt) ? "Approve and merge"
                                                                 : "Approve and apply";
    Dialog *dialog =
        stands
            ? confirm_open(console, "Apply the approved changes?", "Apply", apply_confirmed, review)
        : held
            ? prompt_open(console, "Approve with a note", "Note", verb, approve_with_note, review)
            : confirm_open(console, rehearsed ? "Approve these changes?" : "Approve this code?",
                           verb, approve_confirmed, review);
    Pager *body = &dialog->body;
    review_write_name(review, body);
    if (held) {
        prompt_suggest(dialog, "Stock reason",
                       reasons_to_approve(reasons_rules(&review->findings), rehearsed));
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
    review->asking = dialog->decides = true;
}

void decide_reject(Console *console, void *state)
{
    Review *review = state;
    review->asking = true;
    /* The approval that would go is another receipt's, and so not what the person has in view. */
    if (review->record.revocable && (review->record.queued || !review->record.current.state))
        decide_reject_with_reason(console, review);
    else
        record_or_notify(console, review, DECISION_REJECTED, NULL);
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
    AUTO_ERROR Error error = {0};
    const Rejection *asked = context;
    size_t count;
    const char *const *reasons = reasons_to_reject(asked->found, &count);
    if (index + 1 == count)
        ask_about(asked, prompt_open(console, "Reject", "Reason", "Reject", asked->reject,
                                     asked->context));
    else if (!asked->reject(console, asked->context, reasons[index], &error))
        console_notify(console, ROLE_ERROR, "not rejected: %s", error.message);
}

void decide_ask_why_rejected(Console *console, Rejection rejection)
{
    static Rejection asked; /* one dialog is open at a time */
    asked = rejection;
    size_t count;
    const char *const *reasons = reasons_to_reject(asked.found, &count);
    ask_about(&asked, menu_open(console, "Reject because", reasons, count, reason_chosen, &asked));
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

void decide_reject_with_reason(Console *console, void *state)
{
    Review *review = state;
    review->asking = true;
    decide_ask_why_rejected(console, (Rejection){describe_rejected, reject_with_note, review,
                                                 reasons_rules(&review->findings)});
}
