/* One receipt, with one verdict, for all that a branch would bring in. It is a rehearsed diff whose
 * changes lie in git, so it is shown, decided and applied as one. Nothing of the branch runs. */
#pragma once

#include "app/branch/subject.h"
#include "app/record.h"
#include "engine/change/stage.h"

typedef struct {
    const Policy *policy;
    const char *origin;      /* "cli", "console". An agent's branch has the agent's */
    const char *repo, *name; /* as for branch_subject_find */
    bool is_whole;           /* what an earlier approval covers is not left out */
    bool runs_tests;
    const char *test_command; /* NULL for the project's own */
    size_t workers;           /* as in a Changes */
    Strings git_variables;    /* that lead to objects which are still being received */
} BranchRequest;

/* The receipt on record if that says the same, and else a new one. On failure there is nothing to
 * free. This process must have no other thread. */
bool branch_review(Db *db, const BranchRequest *request, Record *record, Error *error);

/* A review that is not on record yet, unless its record has a position. `{0}` is ready. */
typedef struct {
    Record record;
    Stage stage;
    Changes changes; /* of a new one */
} BranchDraft;

#define AUTO_BRANCH_DRAFT CLEANUP(branch_draft_free)

/* The two halves, for a subject that is found. With a NULL `db`, no other review counts. The draft
 * must not move. */
bool branch_draft(Db *db, const BranchRequest *request, BranchSubject subject, BranchDraft *draft,
                  Error *error);
bool branch_draft_record(Db *db, const Policy *policy, BranchDraft *draft, Error *error);
void branch_draft_free(BranchDraft *draft);
