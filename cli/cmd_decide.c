/* `approve`, `reject`, `dismiss` and `reopen`: showing the receipt, asking, and recording. */
#include "cli/ask.h"
#include "cli/output.h"
#include "engine/receipt/wording.h"

static Status confirm(Arena *arena, const Record *record, bool approving, const char **note,
                      Error *error)
{
    if (!ask_about(record, error))
        return STATUS_FAILED;
    if (approving && decision_needs_note(record) && !decision_is_note(*note)) {
        *note = ask_line(arena, "Why is it safe?");
        if (!decision_is_note(*note)) {
            error_set(error, "not approved: HELD code takes a note");
            return STATUS_NO;
        }
    }
    bool revokes = !approving && record->revocable;
    if (ask_yes(arena,
                arena_printf(arena, "%s %s%s (receipt %s)%s?", approving ? "Approve" : "Reject",
                             record_is_rehearsal(record) ? "these changes of " : "",
                             record->receipt.name, wording_short_id(arena, record->receipt.id),
                             revokes ? ", and revoke its approval" : "")))
        return STATUS_YES;
    error_set(error, "nothing was decided");
    return STATUS_NO;
}

static Status not_decided(const Record *record, DecisionState state, DecideResult result,
                          const char *advice, Error *error)
{
    error_set(error, "%s %s %s: %s%s", record->receipt.id,
              result == DECIDE_REFUSED ? "was not" : "is not confirmed as",
              decision_state_name(state), error->message, advice);
    return status_of_decision(result);
}

static Status run(const Args *args, Error *error)
{
    Db *db = args->db;
    Record *record = args->record;
    bool approving = args->command == &cmd_approve, asks = !args_has(args, "yes");
    DecisionState state = approving ? DECISION_APPROVED : DECISION_REJECTED;
    const char *note = args_value(args, "note");
    /* Nobody is asked to confirm what will be refused. */
    DecideResult result = decision_is_snippet(record, error) ? DECIDE_RECORDED : DECIDE_REFUSED;
    if (approving)
        result = decision_try_approval(db, record, NULL, error);
    if (result != DECIDE_RECORDED)
        return not_decided(record, state, result, "", error);
    Status answer = asks ? confirm(args->arena, record, approving, &note, error) : STATUS_YES;
    if (answer != STATUS_YES)
        return answer;
    result = (asks ? decision_answer : decision_make)(db, record, state, note, NULL, error);
    bool lacks_note = approving && decision_needs_note(record) && !decision_is_note(note);
    if (result != DECIDE_RECORDED)
        return not_decided(record, state, result, lacks_note ? "; give one with --note" : "",
                           error);
    const Receipt *receipt = &record->receipt;
    output_whole(STYLE_PLAIN, "%s %s (%s, %s)", approving ? "Approved" : "Rejected", receipt->id,
                 verdict_name(receipt->verdict), receipt->name);
    if (decision_awaits_apply(record))
        output_prose("To make its changes: cagecheck apply %s",
                     wording_short_id(args->arena, receipt->id));
    return STATUS_YES;
}

/* Neither lets anything run, so nobody is asked. One that fails does not stop the others. */
static Status set_aside(const Args *args, Error *error)
{
    (void)error;
    bool dismissing = args->command == &cmd_dismiss;
    Status status = STATUS_YES;
    Db *db = args->db;
    VEC_EACH (id, &args->operands) {
        AUTO_ERROR Error cause = {0};
        AUTO_RECORD Record record = {0};
        DecideResult result =
            record_load(db, *id, &record, &cause)
                ? decision_make(db, &record, dismissing ? DECISION_DISMISSED : DECISION_NONE,
                                args_value(args, "note"), NULL, &cause)
                : DECIDE_FAILED;
        if (result != DECIDE_RECORDED) {
            output_message("%s was not %s: %s", *id, dismissing ? "dismissed" : "taken back",
                           cause.message);
            status = status == STATUS_FAILED ? status : status_of_decision(result);
            continue;
        }
        output_whole(STYLE_PLAIN, "%s %s (%s, %s)%s", dismissing ? "Dismissed" : "Took back",
                     record.receipt.id, verdict_name(record.receipt.verdict), record.receipt.name,
                     record.queued ? ", which waits in the Queue again" : "");
    }
    return status;
}

const Command cmd_approve = {
    .name = "approve",
    .summary = "Approve a check's exact bytes, or a rehearsal's changes",
    .operands = "ID",
    .details = "HELD takes a note, and BLOCKED is never approved. ID may be any unique prefix. "
               "Exits 0 if it was approved and 1 if not.",
    .kind = ARG_RECEIPT,
    .options = OPTIONS({"note", "TEXT", "why it is safe"}, OPTION_YES),
    .needs = NEEDS_TO_WRITE | NEEDS_RECORD,
    .run = run,
};

const Command cmd_reject = {
    .name = "reject",
    .summary = "Reject a receipt's bytes, which revokes any approval",
    .operands = "ID",
    .details = "ID may be any unique prefix.",
    .kind = ARG_RECEIPT,
    .options = OPTIONS({"note", "TEXT", "why"}, OPTION_YES),
    .needs = NEEDS_TO_WRITE | NEEDS_RECORD,
    .run = run,
};

const Command cmd_dismiss = {
    .name = "dismiss",
    .summary = "Take receipts out of the Queue, neither approved nor rejected",
    .operands = "ID...",
    .details = "It is on record, and asks nothing. A new check of the same bytes waits again. "
               "Exits 1 if a receipt was not in the Queue.",
    .kind = ARG_RECEIPT,
    .options = OPTIONS({"note", "TEXT", "why"}, OPTION_YES),
    .needs = NEEDS_TO_WRITE,
    .run = set_aside,
};

const Command cmd_reopen = {
    .name = "reopen",
    .summary = "Take back a rejection or a dismissal",
    .operands = "ID...",
    .details = "The bytes are undecided again, and a hold returns to the Queue. An approval that "
               "the rejection revoked stays revoked. Exits 1 if there was nothing to take back.",
    .kind = ARG_RECEIPT,
    .options = OPTIONS({"note", "TEXT", "why"}, OPTION_YES),
    .needs = NEEDS_TO_WRITE,
    .run = set_aside,
};
