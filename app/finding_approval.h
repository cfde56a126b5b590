/* The one answer to "does this finding stand approved in this repository?"
 *
 * A decision on a hold is filed under the file and the repository that it came from. An approval
 * then covers the findings of that file which have the same fingerprint, while
 *   - the file has no more of them than the person saw;
 *   - it stands for its own bytes, as approval.h says;
 *   - no later rejection was of a receipt that this finding held; and
 *   - the repository holds no revocation of it.
 * Shared approvals count in the same way. Neither excuses a block. */
#pragma once

#include "app/approval.h"
#include "app/shared/folder.h"
#include "db/decisions.h"

typedef struct {
    const char *root; /* the top of a working tree; for a caged agent, the user's own */
    const char *path; /* from there */
} RepositoryFile;

/* Whether it has a hold that an approval would stick to, and in which file. A rehearsal has none.
 */
bool finding_approval_applies(Arena *arena, const Receipt *receipt, RepositoryFile *file);

/* Files the decision that was just recorded on this receipt, if it has a finding to stick to. */
bool finding_approval_record(Db *db, const Receipt *receipt, Error *error);

/* What was filed for a file, or with a NULL path for the whole repository. Its worktrees are one.
 */
bool finding_approval_list(Db *db, RepositoryFile file, Arena *arena, FiledDecisions *decisions,
                           Error *error);

/* One for each fingerprint among its holds, without the repository and what a decision adds. */
SharedFiles finding_approval_describe(Arena *arena, const Receipt *receipt, const char *path);

typedef struct {
    Decision decision; /* one that excused something; in the receipt's arena */
    bool is_revoked;   /* a hold is left whose approval was taken back */
} Excused;

/* Makes notes of the holds of a scan that stand approved, tells each other one why an approval of
 * it does not count, and judges the receipt by the rest. With a NULL `db`, only shared approvals
 * count. `shared` is that of its repository, or has no root yet. `place` has a policy. */
bool finding_approval_excuse(Db *db, Shared *shared, ApprovalPlace place, Receipt *receipt,
                             Excused *excused, Error *error);
