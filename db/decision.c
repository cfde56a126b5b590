#include "db/decision.h"

#include "db/chain.h"
#include "db/history.h"
#include "db/project_approval.h"
#include "db/sql.h"
#include "db/store.h"
#include "db/tags.h"
#include "engine/base/text.h"
#include "engine/secrets/secrets.h"

#include <utf8proc.h>

const Refusal *decision_command_refusal(const Record *record)
{
    static const Refusal command = {
        "command", "this is the receipt of a command; deciding, releasing, replaying and "
                   "explaining are for snippets"};
    return verdict_is_command(record->receipt.verdict) ? &command : NULL;
}

bool decision_is_snippet(const Record *record, Error *error)
{
    const Refusal *refusal = decision_command_refusal(record);
    return !refusal || error_set(error, "%s", refusal->reason);
}

const Refusal *decision_refusal(const Record *record, const Policy *policy)
{
    static const Refusal blocked = {
        "blocked",
        "BLOCKED code cannot be approved; change the code or the policy, and check again"};
    static const Refusal blocked_later = {
        "blocked since", "a later check of the same bytes was BLOCKED; change the code or the "
                         "policy, and check again"};
    static const Refusal not_run = {"not run", "a scan alone cannot be approved; check it first"};
    static const Refusal erased = {"erased",
                                   "its source was erased, so it cannot be reviewed; check again"};
    static const Refusal never = {"policy", "the policy has approve_held = never, so only PASSED "
                                            "code can be approved"};
    const Receipt *receipt = &record->receipt;
    if (verdict_is_command(receipt->verdict))
        return decision_command_refusal(record);
    if (receipt->verdict == VERDICT_BLOCKED)
        return &blocked;
    if (record->blocked_later)
        return &blocked_later;
    if (receipt->verdict == VERDICT_CLEAR)
        return &not_run;
    if (record->erased)
        return &erased;
    if (record->changed_module)
        return project_approval_refusal();
    if (receipt->verdict == VERDICT_HELD &&
        (!receipt->approve_held || (policy && !policy->approve_held)))
        return &never;
    return NULL;
}

bool decision_needs_note(const Record *record)
{
    return record->receipt.verdict == VERDICT_HELD;
}

bool decision_is_note(const char *note)
{
    for (Bytes rest = bytes_of(text_or_empty(note)); rest.size;) {
        int32_t codepoint;
        size_t length = text_next(rest, &codepoint);
        if (!text_is_hidden(codepoint) && utf8proc_charwidth(codepoint) > 0 &&
            utf8proc_category(codepoint) != UTF8PROC_CATEGORY_ZS)
            return true;
        rest = (Bytes){rest.data + length, rest.size - length};
    }
    return false;
}

static bool may_approve(const Record *record, const char *note, const Policy *policy, Error *error)
{
    const Refusal *refusal = decision_refusal(record, policy);
    if (refusal)
        return error_set(error, "%s", refusal->reason);
    return note || !decision_needs_note(record) ||
           error_set(error, "approving HELD code takes a note that says why it is safe");
}

static bool write_decision(Db *db, int64_t subject, const char *sha256, DecisionState state,
                           const char *note, Error *error)
{
    Link link = {.kind = "decision",
                 .subject = subject,
                 .sha256 = sha256,
                 .state = decision_state_name(state),
                 .note = note};
    int64_t position;
    return chain_append(db, link, &position, error) && tags_add_decision(db, sha256, state, error);
}

static DecideResult append(Db *db, Record *record, DecisionState state, const char *note,
                           const Policy *policy, Error *error)
{
    AUTO_RECORD Record stored = {0};
    if (!store_read_again(db, record, &stored, error))
        return DECIDE_FAILED;
    if (!decision_is_snippet(&stored, error))
        return DECIDE_REFUSED;
    if (state == DECISION_APPROVED && !may_approve(&stored, note, policy, error))
        return store_read_standing(db, record, error) ? DECIDE_REFUSED : DECIDE_FAILED;

    bool ok = write_decision(db, stored.position, stored.receipt.sha256, state, note, error) &&
              store_read_standing(db, record, error);
    return ok ? DECIDE_RECORDED : DECIDE_FAILED;
}

DecideResult decision_make(Db *db, Record *record, DecisionState state, const char *note,
                           const Policy *policy, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    note = decision_is_note(note) ? secrets_mask_text(&arena, note) : NULL;
    if (!sql_begin(db, DB_WRITE, error))
        return DECIDE_FAILED;
    Decision before = record->decision, stood = record->standing;
    DecideResult result = append(db, record, state, note, policy, error);
    if (sql_end(db, result != DECIDE_FAILED, error))
        return result;
    record->decision = before;
    record->standing = stood;
    return DECIDE_FAILED;
}

static bool reject_at(Db *db, int64_t position, const char *note, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Query query =
        sql_query(db, "SELECT sha256 FROM chain WHERE position = ?", SQL_VALUES(sql_int(position)));
    const char *sha256 = sql_next(&query) ? sql_column_text(&query, 0, &arena) : NULL;
    return sql_finish(&query, error) &&
           write_decision(db, position, sha256, DECISION_REJECTED, note, error);
}

bool decision_reject_queued(Db *db, const int64_t *positions, size_t count, const char *note,
                            size_t *rejected, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    note = decision_is_note(note) ? secrets_mask_text(&arena, note) : NULL;
    if (!sql_begin(db, DB_WRITE, error))
        return false;
    bool ok = true, queued = false;
    *rejected = 0;
    for (size_t at = 0; ok && at < count; at++) {
        ok = history_is_queued(db, positions[at], &queued, error) &&
             (!queued || reject_at(db, positions[at], note, error));
        *rejected += queued;
    }
    return sql_end(db, ok, error);
}
