#include "db/decision.h"

#include "db/chain.h"
#include "db/decision_text.h"
#include "db/project_approval.h"
#include "db/sql.h"
#include "db/store.h"
#include "db/tags.h"
#include "engine/base/text.h"
#include "engine/check/modules/modules.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <unistd.h>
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

static bool blocks_a_hold(const Policy *policy, const Receipt *receipt)
{
    if (text_equal(policy->text, receipt->policy_text))
        return false;
    VEC_EACH (finding, &receipt->findings) {
        /* The targets of omitted findings are unknown, so no expectation covers them. */
        bool unknown = receipt->findings_omitted && policy->actions[finding->rule] == ACTION_BLOCK;
        if (finding->action == ACTION_HOLD &&
            (unknown || policy_action(policy, finding->rule, finding->target) == ACTION_BLOCK))
            return true;
    }
    return false;
}

/* A named policy stands in place of the default one, whose rules do not judge its receipts. */
static bool judges(const Policy *policy, const Receipt *receipt)
{
    AUTO_ARENA Arena arena = {0};
    bool is_default = !policy->path || text_equal(policy->path, policy_locate(&arena, NULL));
    return !is_default || !receipt->policy_path || text_equal(policy->path, receipt->policy_path);
}

static const Refusal never = {"policy", "the policy has approve_held = never, so only PASSED code "
                                        "can be approved"};
static const Refusal blocked_now = {
    "policy", "the policy now blocks what held it; change the code or the policy, and check again"};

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
    static const Refusal trimmed = {
        "erased", "an input and its output were erased, so it cannot be reviewed; check again"};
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
    if (record->trimmed)
        return &trimmed;
    if (record->changed_module)
        return project_approval_refusal();
    if (receipt->verdict != VERDICT_HELD)
        return NULL;
    if (!receipt->approve_held || (policy && !policy->approve_held))
        return &never;
    return policy && judges(policy, receipt) && blocks_a_hold(policy, receipt) ? &blocked_now
                                                                               : NULL;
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

static DecideResult refuse(const char *reason, Error *error)
{
    error_set(error, "%s", reason);
    return DECIDE_REFUSED;
}

/* The file that it was checked under, as that reads now. If it is gone, the default policy. */
static DecideResult try_own_policy(const Receipt *receipt, Error *error)
{
    const char *path = receipt->policy_path;
    bool gone = !path || (access(path, F_OK) != 0 && errno == ENOENT);
    CLEANUP(policy_free) Policy own = {0};
    if (!policy_load(gone ? NULL : path, &own, error))
        return DECIDE_FAILED;
    if (!own.approve_held)
        return refuse(never.reason, error);
    return blocks_a_hold(&own, receipt) ? refuse(blocked_now.reason, error) : DECIDE_RECORDED;
}

static bool shows(const Receipt *receipt, const Finding *hold)
{
    VEC_EACH (finding, &receipt->findings)
        if (finding->action == ACTION_HOLD && finding->rule == hold->rule &&
            text_equal(finding->target, hold->target))
            return true;
    return false;
}

/* An approval covers the later checks of its bytes too, so it must show what held the newest. */
static DecideResult try_later_check(Db *db, const Record *record, Error *error)
{
    AUTO_RECORD Record later = {0};
    if (!sql_number(db,
                    "SELECT max(position) FROM chain WHERE sha256 = ? AND state = 'HELD'"
                    " AND position > ?",
                    SQL_VALUES(sql_text(record->receipt.sha256), sql_int(record->position)),
                    &later.position, error) ||
        (later.position && !store_read_text(db, &later, error)))
        return DECIDE_FAILED;
    const char *more = modules_not_in(&later.receipt, &record->receipt);
    VEC_EACH (finding, &later.receipt.findings)
        if (finding->action == ACTION_HOLD && !shows(&record->receipt, finding))
            more = rule_get(finding->rule)->id;
    if (!more)
        return DECIDE_RECORDED;
    error_set(error, "a later check of the same bytes found more (%s); decide on %s", more,
              later.receipt.id);
    return DECIDE_REFUSED;
}

DecideResult decision_try_approval(Db *db, const Record *record, const Policy *policy, Error *error)
{
    const Refusal *refusal = decision_refusal(record, policy);
    if (refusal)
        return refuse(refusal->reason, error);
    DecideResult result = try_later_check(db, record, error);
    return result == DECIDE_RECORDED && policy && record->receipt.verdict == VERDICT_HELD
               ? try_own_policy(&record->receipt, error)
               : result;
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

typedef struct {
    DecisionState state;
    const char *note;
    const Policy *policy;
    const char *shown; /* the decision_text_key of what a person saw; NULL if nobody was asked */
} Wish;

static DecideResult judge(Db *db, const Record *stored, const Wish *wish, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    if (!decision_is_snippet(stored, error))
        return DECIDE_REFUSED;
    bool approving = wish->state == DECISION_APPROVED;
    DecideResult result =
        approving ? decision_try_approval(db, stored, wish->policy, error) : DECIDE_RECORDED;
    if (result != DECIDE_RECORDED)
        return result;
    if (wish->shown && !text_equal(wish->shown, decision_text_key(&arena, stored))) {
        const char *now = decision_text(&arena, &stored->current);
        error_set(error, "look at it again, since meanwhile %s%s",
                  now ? "it was " : "its approval lapsed", text_or_empty(now));
        return DECIDE_REFUSED;
    }
    return approving && !wish->note && decision_needs_note(stored)
               ? refuse("approving HELD code takes a note that says why it is safe", error)
               : DECIDE_RECORDED;
}

static DecideResult append(Db *db, Record *record, const Wish *wish, Error *error)
{
    AUTO_RECORD Record stored = {0};
    if (!store_read_again(db, record, &stored, error))
        return DECIDE_FAILED;
    DecideResult result = judge(db, &stored, wish, error);
    if (result == DECIDE_RECORDED &&
        !write_decision(db, stored.position, stored.receipt.sha256, wish->state, wish->note, error))
        return DECIDE_FAILED;
    return result != DECIDE_FAILED && store_read_decisions(db, record, error) ? result
                                                                              : DECIDE_FAILED;
}

static DecideResult decide(Db *db, Record *record, Wish wish, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    wish.note = decision_is_note(wish.note) ? secrets_mask_text(&arena, wish.note) : NULL;
    if (!sql_begin(db, DB_WRITE, error))
        return DECIDE_FAILED;
    Decision before = record->decision, stood = record->current;
    DecideResult result = append(db, record, &wish, error);
    if (sql_end(db, result != DECIDE_FAILED, error))
        return result;
    record->decision = before;
    record->current = stood;
    return DECIDE_FAILED;
}

DecideResult decision_make(Db *db, Record *record, DecisionState state, const char *note,
                           const Policy *policy, Error *error)
{
    return decide(db, record, (Wish){state, note, policy}, error);
}

DecideResult decision_answer(Db *db, Record *record, DecisionState state, const char *note,
                             const Policy *policy, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    return decide(db, record, (Wish){state, note, policy, decision_text_key(&arena, record)},
                  error);
}

static bool reject_if_queued(Db *db, const HistoryRow *row, const char *note, size_t *rejected,
                             Error *error)
{
    AUTO_ERROR Error unread = {0};
    AUTO_RECORD Record record = {0};
    if (!history_find_queued(db, row->sha256, &record.position, error))
        return false;
    if (record.position != row->position)
        return true;
    /* A damaged receipt can still be cleared away. */
    if (!store_read(db, &record, &unread) && !record.altered)
        return error_set(error, "%s", unread.message);
    if (record.current.state == DECISION_APPROVED)
        return true;
    ++*rejected;
    return write_decision(db, row->position, row->sha256, DECISION_REJECTED, note, error);
}

bool decision_reject_queued(Db *db, const HistoryPage *rows, const char *note, size_t *rejected,
                            Error *error)
{
    AUTO_ARENA Arena arena = {0};
    note = decision_is_note(note) ? secrets_mask_text(&arena, note) : NULL;
    if (!sql_begin(db, DB_WRITE, error))
        return false;
    bool ok = true;
    *rejected = 0;
    VEC_EACH (row, rows)
        ok = ok && reject_if_queued(db, row, note, rejected, error);
    return sql_end(db, ok, error);
}
