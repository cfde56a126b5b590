#include "cli/decide.h"

#include "app/record.h"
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
    error_set(error, "%s was not %s: %s%s", record->receipt.id, decision_state_name(state),
              error->message, advice);
    return result == DECIDE_REFUSED ? STATUS_NO : STATUS_FAILED;
}

static Status decide(const Args *args, Db *db, Record *record, DecisionState state, Error *error)
{
    bool approving = state == DECISION_APPROVED, asks = !args_has(args, "yes");
    const char *note = args_value(args, "note");
    /* Nobody is asked to confirm what will be refused. */
    DecideResult result = decision_is_snippet(record, error) ? DECIDE_RECORDED : DECIDE_REFUSED;
    if (approving)
        result = decision_try_approval(db, record, NULL, error);
    if (result != DECIDE_RECORDED)
        return not_decided(record, state, result, "", error);
    if (asks) {
        Status answer = confirm(args->arena, record, approving, &note, error);
        if (answer != STATUS_YES)
            return answer;
    }
    result = (asks ? decision_answer : decision_make)(db, record, state, note, NULL, error);
    if (result != DECIDE_RECORDED) {
        bool lacks_note = approving && decision_needs_note(record) && !decision_is_note(note);
        return not_decided(record, state, result, lacks_note ? "; give one with --note" : "",
                           error);
    }
    const Receipt *receipt = &record->receipt;
    output_text(STYLE_PLAIN, "%s %s (%s, %s)", approving ? "Approved" : "Rejected", receipt->id,
                verdict_name(receipt->verdict), receipt->name);
    output_end_line();
    if (decision_awaits_apply(record))
        output_prose("To make its changes: cagecheck apply %s",
                     wording_short_id(args->arena, receipt->id));
    return STATUS_YES;
}

Status decide_run(const Args *args, DecisionState state, Error *error)
{
    AUTO_DB Db *db = db_open(NULL, DB_WRITE, error);
    AUTO_RECORD Record record = {0};
    if (!db || !record_load(db, args->operands.items[0], &record, error))
        return STATUS_FAILED;
    return decide(args, db, &record, state, error);
}
