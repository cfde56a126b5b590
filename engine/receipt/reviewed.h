/* What the receipt of a branch has besides that of a rehearsed diff. Its source is the commits. */
#pragma once

#include "engine/base/vec.h"

#include <stdint.h>

typedef enum {
    BRANCH_OF_AGENT, /* what a caged agent has pushed */
    BRANCH_LOCAL,
    BRANCH_RANGE,
    BRANCH_UNCOMMITTED, /* its commit was made for the review, and is never merged */
    BRANCH_KIND_COUNT
} BranchKind;

typedef struct {
    const char *id, *author, *message;
} ListedCommit;

typedef struct {
    const char *act, *target;
    const char *rule; /* or NULL */
    uint64_t count;
} ListedRefusal;

/* Commits and trees go by their full ids. */
typedef struct {
    BranchKind kind;
    const char *name;
    const char *git_dir; /* where it is kept, absolute */
    const char *ref;     /* there, which a later commit moves; or NULL */
    const char *commit;
    const char *into, *onto; /* what it is compared with: the name, and the commit or NULL */
    Strings conflicts;       /* with that */

    /* The difference between these two trees is all that an approval lets a merge make. */
    const char *before, *after;
    /* An approved review, and its commit, whose part of that is left out; or NULL. */
    const char *since, *since_commit;
    const char *digest; /* of the changes that are listed */

    VEC(ListedCommit) commits; /* newest first */
    uint64_t commits_omitted;
    VEC(ListedRefusal) refusals;
    uint64_t refusals_omitted;
    const char *test_command; /* whose run is the receipt's; or NULL */
} ReviewedBranch;

const char *branch_kind_name(BranchKind kind);
