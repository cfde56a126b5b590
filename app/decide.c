#include "app/decide.h"

#include "app/finding_approval.h"
#include "app/queue.h"
#include "db/decisions.h"
#include "db/store.h"
#include "db/transaction.h"
#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/change/stage.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/receipt/branch_wording.h"

#include <utf8proc.h>

const Refusal *decision_command_refusal(const Record *record)
{
    return approval_scope(record) == SCOPE_NOTHING
               ? REFUSAL("command", "this is the receipt of a command; deciding, releasing, "
                                    "replaying and explaining are for snippets")
               : NULL;
}

bool decision_is_snippet(const Record *record, Error *error)
{
    const Refusal *refusal = decision_command_refusal(record);
    return !refusal || error_set(error, "%s", refusal->reason);
}

const Refusal *decision_refusal(const Record *record, const Policy *policy)
{
    const Receipt *receipt = &record->receipt;
    if (verdict_is_command(receipt->verdict))
        return decision_command_refusal(record);
    if (receipt->verdict == VERDICT_BLOCKED)
        return REFUSAL(
            "blocked",
            "BLOCKED code cannot be approved; change the code or the policy, and check again");
    if (record->blocked_later)
        return REFUSAL("blocked since", "a later check of the same bytes was BLOCKED; change the "
                                        "code or the policy, and check again");
    if (receipt->verdict == VERDICT_CLEAR)
        return REFUSAL("not run", "a scan alone cannot be approved; check it first");
    if (record_is_erased(record))
        return REFUSAL("erased", "its source was erased, so it cannot be reviewed; check again");
    if (record->trimmed)
        return REFUSAL(
            "erased",
            "part of it was erased with forgotten code, so it cannot be reviewed; check again");
    const Refusal *modules = approval_module_refusal(record);
    return modules ? modules : approval_policy_refusal(receipt, policy);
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
        rest = line_skip(rest, length);
    }
    return false;
}

DecideResult decide_refuse(Error *error, const char *format, ...)
{
    AUTO_FORMATTED(reason, format);
    error_set(error, "%s", buf_text(&reason));
    return DECIDE_REFUSED;
}

DecideResult decision_try_approval(Db *db, const Record *record, const Policy *policy, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const Refusal *refusal = decision_refusal(record, policy);
    if (refusal)
        return decide_refuse(error, "%s", refusal->reason);
    if (record_is_rehearsal(record) && record->receipt.rehearsal->manifest &&
        !stage_exists(record->receipt.id))
        return decide_refuse(error, "its changes have expired; rehearse it again");
    const char *later, *stale = branch_wording_stale(&arena, &record->receipt);
    if (stale)
        return decide_refuse(error, "%s", stale);
    if (!approval_ask_later_checks(db, record, &arena, &later, error))
        return DECIDE_FAILED;
    if (later)
        return decide_refuse(error, "%s", later);
    CLEANUP(policy_free) Policy usual = {0};
    bool needs_usual = !policy && record->receipt.verdict == VERDICT_HELD;
    if ((needs_usual && !policy_load(NULL, &usual, error)) ||
        !approval_ask_policies(&record->receipt, needs_usual ? &usual : policy, &refusal, error))
        return DECIDE_FAILED;
    return refusal ? decide_refuse(error, "%s", refusal->reason) : DECIDE_RECORDED;
}

const Refusal *decision_apply_refusal(const Record *record)
{
    if (!record_is_rehearsal(record))
        return REFUSAL("no rehearsal",
                       "only a rehearsal has changes to apply; make one with `cagecheck try`");
    if (record->receipt.verdict == VERDICT_BLOCKED)
        return REFUSAL("blocked", "what BLOCKED code changed is never applied");
    if (record_is_erased(record) || record->trimmed)
        return REFUSAL("erased", "it was erased, in whole or in part; rehearse it again");
    if (record->current.state == DECISION_NONE)
        return record->lapse ? REFUSAL("unapproved", "its approval does not stand")
                             : REFUSAL("unapproved", "it is not approved");
    if (record->current.state == DECISION_REJECTED)
        return REFUSAL("rejected", "it was rejected");
    const ReviewedBranch *branch = receipt_branch(&record->receipt);
    return branch && branch->kind == BRANCH_UNCOMMITTED
               ? REFUSAL("uncommitted", "that work is in your files already; commit it with git")
               : NULL;
}

bool decision_awaits_apply(const Record *record)
{
    return !decision_apply_refusal(record) && record->applied.state != APPLY_DONE &&
           rehearsed_count(record->receipt.rehearsal);
}

DecideResult decision_allows_apply(Db *db, const Record *record, Error *error)
{
    AUTO_RECORD Record stored = {0};
    if (!approval_read_again(db, record, &stored, error))
        return DECIDE_FAILED;
    const Refusal *refusal = decision_apply_refusal(&stored);
    if (!refusal)
        return stored.current.position == record->current.position
                   ? DECIDE_RECORDED
                   : decide_refuse(error, "it was decided anew meanwhile; try again");
    if (!record_is_rehearsal(&stored) || stored.current.state ||
        (!stored.lapse && decision_refusal(&stored, NULL)))
        return decide_refuse(error, "%s", refusal->reason);
    return stored.lapse
               ? decide_refuse(error, "%s: %s", refusal->reason, stored.lapse)
               : decide_refuse(error, "%s; a person approves it with `cagecheck approve %s`",
                               refusal->reason, stored.receipt.id);
}

typedef struct {
    DecisionState state;
    const char *note;
    const Policy *policy;
    const char *shown; /* the decision_text_key of what a person saw; NULL if nobody was asked */
    const char *left_out;
} Wish;

/* Whatever else follows from it, the receipt itself has been dealt with. */
static bool write_link(Db *db, const Record *record, const char *state, const Wish *wish,
                       Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Link link = {"decision",
                 .subject = record->position,
                 .sha256 = record_binding(&arena, record),
                 .state = state,
                 .review = wish->left_out,
                 .note =
                     decision_is_note(wish->note) ? secrets_mask_text(&arena, wish->note) : NULL};
    return store_decision(db, link, error) && waiting_remove(db, record->position, error);
}

/* A decision on bytes settles the other checks of them that it stands for, and any damaged one. */
static bool write_decision(Db *db, const Record *record, const Wish *wish, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *binding = record_binding(&arena, record);
    Positions held = {0};
    if (!write_link(db, record, decision_state_name(wish->state), wish, error) ||
        !finding_approval_record(db, &record->receipt, error) ||
        !decisions_list_held(db, binding, &arena, &held, error))
        return false;
    VEC_EACH (position, &held) {
        AUTO_ERROR Error unread = {0};
        AUTO_RECORD Record other = {.position = *position};
        bool waits = approval_read(db, &other, &unread) ? !other.current.state : !other.altered;
        if (!waits && !waiting_remove(db, *position, error))
            return false;
    }
    return decisions_mark(db, binding, wish->state, error);
}

/* An approval that the rejection revoked stays revoked. */
static bool write_taking_back(Db *db, Record *record, const Wish *wish, Error *error)
{
    const char *binding = record_binding(&record->receipt.arena, record);
    bool rejected = record->current.state == DECISION_REJECTED;
    if (!write_link(db, record, rejected ? STATE_WITHDRAWN : STATE_REQUEUED, wish, error) ||
        !(rejected ? decisions_mark(db, binding, DECISION_NONE, error)
                   : decisions_mark_one(db, record->position, DECISION_NONE, error)) ||
        !approval_review(db, record, (ApprovalPlace){0}, error))
        return false;
    bool is_whole = !record_is_erased(record) && !record->trimmed && !record->blocked_later &&
                    (!record_is_rehearsal(record) || stage_exists(record->receipt.id));
    return !is_whole || !queue_wants(record) ||
           (decisions_mark_one(db, record->position, DECISION_NONE, error) &&
            queue_enter(db, record, error));
}

static bool write_state(Db *db, Record *record, const Wish *wish, Error *error)
{
    if (wish->state == DECISION_DISMISSED)
        return write_link(db, record, decision_state_name(wish->state), wish, error) &&
               decisions_mark_one(db, record->position, wish->state, error);
    return wish->state == DECISION_NONE ? write_taking_back(db, record, wish, error)
                                        : write_decision(db, record, wish, error);
}

const Refusal *decision_queue_refusal(const Record *record, DecisionState state)
{
    if (state == DECISION_DISMISSED && record->dismissed.state)
        return REFUSAL("done", "it is dismissed already");
    if (state == DECISION_DISMISSED && !record->queued)
        return REFUSAL("not queued",
                       "it does not wait in the Queue; `cagecheck log --queue` lists what does");
    if (state == DECISION_NONE && record->current.state != DECISION_REJECTED &&
        !record->dismissed.state)
        return REFUSAL("nothing", "it stands neither rejected nor dismissed");
    return NULL;
}

static DecideResult judge(Db *db, const Record *stored, const Wish *wish, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    if (!decision_is_snippet(stored, error))
        return DECIDE_REFUSED;
    const Refusal *refusal = decision_queue_refusal(stored, wish->state);
    if (refusal)
        return decide_refuse(error, "%s", refusal->reason);
    bool approving = wish->state == DECISION_APPROVED;
    DecideResult result =
        approving ? decision_try_approval(db, stored, wish->policy, error) : DECIDE_RECORDED;
    if (result != DECIDE_RECORDED)
        return result;
    if (wish->shown && !text_equal(wish->shown, decision_text_key(&arena, stored))) {
        const char *now = decision_text(&arena, &stored->current);
        return decide_refuse(error, "look at it again, since meanwhile %s%s",
                             now ? "it was " : "what stands for its bytes has changed",
                             text_or_empty(now));
    }
    return approving && !decision_is_note(wish->note) && decision_needs_note(stored)
               ? decide_refuse(error, "approving HELD code takes a note that says why it is safe")
               : DECIDE_RECORDED;
}

static DecideResult decide(Db *db, Record *record, Wish wish, Error *error)
{
    AUTO_RECORD Record stored = {0};
    if (!transaction_begin(db, DB_WRITE, error))
        return DECIDE_FAILED;
    DecideResult result = approval_read_again(db, record, &stored, error)
                              ? judge(db, &stored, &wish, error)
                              : DECIDE_FAILED;
    bool ok = result == DECIDE_RECORDED ? write_state(db, &stored, &wish, error)
                                        : result == DECIDE_REFUSED;
    if (!transaction_end(db, ok, error))
        return DECIDE_FAILED;
    /* It is on record by now, whether or not it can be read back. */
    AUTO_ERROR Error unread = {0};
    (void)approval_review(db, record, (ApprovalPlace){0}, &unread);
    return result;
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

DecideResult decision_approve_part(Db *db, Record *record, const char *left_out, const char *note,
                                   const Policy *policy, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    return decide(
        db, record,
        (Wish){DECISION_APPROVED, note, policy, decision_text_key(&arena, record), left_out},
        error);
}

static bool clear_row(Db *db, const HistoryRow *row, DecisionState state, const char *note,
                      Cleared *cleared, Error *error)
{
    AUTO_ERROR Error unread = {0};
    AUTO_RECORD Record record = {.position = row->position};
    /* A damaged receipt can still be cleared away. */
    if (!approval_read(db, &record, &unread) &&
        !(record.altered && approval_review(db, &record, (ApprovalPlace){0}, &unread)))
        return error_set(error, "%s", unread.message);
    if (!record.queued)
        return true;
    state = record.revocable ? DECISION_DISMISSED : state;
    ++*(state == DECISION_DISMISSED ? &cleared->dismissed : &cleared->rejected);
    return write_state(db, &record, &(Wish){state, note}, error);
}

bool decision_clear_queue(Db *db, const HistoryPage *rows, DecisionState state, const char *note,
                          Cleared *cleared, Error *error)
{
    *cleared = (Cleared){0};
    if (!transaction_begin(db, DB_WRITE, error))
        return false;
    bool ok = true;
    VEC_EACH (row, rows)
        ok = ok && clear_row(db, row, state, note, cleared, error);
    return transaction_end(db, ok, error);
}

const char *decision_text_key(Arena *arena, const Record *record)
{
    return arena_printf(arena, "%s %d %d\n%s\n%s", record->receipt.id, record->current.state,
                        record->revocable, text_or_empty(decision_text(arena, &record->decision)),
                        text_or_empty(decision_text(arena, &record->earlier)));
}

json_t *decision_to_json(const Decision *decision)
{
    if (decision->state == DECISION_NONE)
        return json_null();
    return json_pack("{ss, ss, ss, ss?, ss?}", "state", decision_state_name(decision->state), "by",
                     decision->by, "at", decision->at, "note", decision->note, "receipt",
                     decision->receipt);
}
