/* From the name that a person gives to the commit to review, and to what it is compared with. */
#pragma once

#include "engine/receipt/reviewed.h"
#include "engine/workspace/upstream.h"
#include "engine/workspace/workspace.h"

typedef struct {
    Repository repository;
    ReviewedBranch branch; /* its kind, name, git_dir, ref, commit, into and onto */
    Workspace workspace;   /* of an agent's branch */
} BranchSubject;

/* `name` is an agent's branch, any name of a commit, or A..B. NULL, "." and "HEAD" are what is not
 * committed, which has no commit yet. No program but git runs, and nothing is fetched. */
bool branch_subject_find(Arena *arena, const Policy *policy, const char *repo, const char *name,
                         BranchSubject *subject, Error *error);

/* An agent's branch at this commit, or with NULL as it is pushed; then it may have no commit. */
bool branch_subject_of_agent(Arena *arena, const Workspace *workspace, const char *commit,
                             BranchSubject *subject, Error *error);

/* The commits of the default branch: the user's own, the one last fetched, and the agent's. */
Strings branch_subject_defaults(Arena *arena, const BranchSubject *subject);

/* Makes the private repository in which git sees all of these, in the stage of this id. */
bool branch_subject_borrow(Arena *arena, const BranchSubject *subject, const char *id,
                           GitCall *call, Error *error);
