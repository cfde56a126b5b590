/* Asks git about a repository, as it is and as some changes leave it. git runs in a cage, on a
 * folder of links to the objects and refs, so it never sees the repository's settings or hooks. */
#pragma once

#include "engine/change/loss/future.h"
#include "engine/sandbox/reader.h"

/* A worktree has a HEAD and an index of its `own`. Both are NULL where there is no repository. */
typedef struct {
    const char *own, *common;
} GitFolders;

/* Set `arena`, and leave the rest zero. A side that is not shown has no `git_dir`. */
typedef struct {
    Arena *arena;
    Reader reader;
    GitCall before, after;
    bool was_detached; /* HEAD, before */
    Error error;       /* the last */
} CagedGit;

bool caged_git_open(CagedGit *caged, const Policy *policy, const Future *future, GitFolders before,
                    GitFolders after);

/* The answer's lines, or its fields if the second word is -z. To find nothing is no failure.
 * `input` may be NULL. */
bool caged_git_ask(CagedGit *caged, const GitCall *side, const char *const *words,
                   const Strings *input, Strings *pieces);

/* Its error, in the user's terms. */
const char *caged_git_cause(const CagedGit *caged);

void caged_git_close(CagedGit *caged);
