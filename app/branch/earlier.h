/* The reviews of a branch that are on record. One that cannot be read counts as none. */
#pragma once

#include "app/record.h"

/* Each fills a record that is all zero, and gives its branch or NULL. The first is the newest that
 * has changes. The second is the newest whose approval would stand, were it not stale. */
const ReviewedBranch *branch_last_review(Db *db, const ReviewedBranch *branch, Record *record);
const ReviewedBranch *branch_last_approved(Db *db, const ReviewedBranch *branch,
                                           const Policy *policy, Record *record);

/* Whether the reviews whose changes this one left out still stand approved. */
bool branch_rests_on_approvals(Db *db, const Record *record);
