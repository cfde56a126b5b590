#include "app/branch/earlier.h"

#include "app/queue.h"
#include "engine/base/text.h"

enum { LONGEST_CHAIN = 200 };

static const ReviewedBranch *load_last(Db *db, const ReviewedBranch *branch, bool is_approved,
                                       Record *record)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error none = {0};
    const Record next = {.position = INT64_MAX, .receipt.sha256 = "of no bytes"};
    const char *series = queue_branch_series(&arena, branch), *id = NULL;
    return waiting_last_of_series(db, &next, is_approved ? "" : series, is_approved ? series : "",
                                  &arena, &id, &none) &&
                   id && record_load(db, id, record, &none)
               ? receipt_branch(&record->receipt)
               : NULL;
}

const ReviewedBranch *branch_last_review(Db *db, const ReviewedBranch *branch, Record *record)
{
    return load_last(db, branch, false, record);
}

static bool is_approved(const Record *record)
{
    return receipt_branch(&record->receipt) && record->decision.state == DECISION_APPROVED;
}

bool branch_rests_on_approvals(Db *db, const Record *record)
{
    AUTO_ARENA Arena arena = {0};
    const char *since = receipt_branch(&record->receipt)->since;
    for (int depth = 0; since && depth < LONGEST_CHAIN; depth++) {
        AUTO_ERROR Error unread = {0};
        AUTO_RECORD Record earlier = {0};
        if (!record_load(db, since, &earlier, &unread) || !is_approved(&earlier))
            return false;
        since = arena_strdup(&arena, receipt_branch(&earlier.receipt)->since);
    }
    return !since;
}

const ReviewedBranch *branch_last_approved(Db *db, const ReviewedBranch *branch,
                                           const Policy *policy, Record *record)
{
    const ReviewedBranch *approved = load_last(db, branch, true, record);
    return approved && is_approved(record) && branch_rests_on_approvals(db, record) &&
                   text_equal(record->receipt.policy_text, policy->text)
               ? approved
               : NULL;
}
