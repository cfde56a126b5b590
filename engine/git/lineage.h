/* How commits stand to each other, and what merging them gives. No ref or file is touched. */
#pragma once

#include "engine/git/git.h"

/* False also where git cannot tell. */
bool lineage_has(const GitCall *call, const char *commit, const char *ancestor);

/* Makes a commit of any name for a tree. `parents` end with a NULL. */
const char *lineage_commit(Arena *arena, const GitCall *call, const char *tree,
                           const char *const *parents, const char *message, Error *error);

typedef struct {
    const char *tree; /* NULL on failure */
    bool is_clean;
    Strings conflicts; /* paths */
} Merged;

Merged lineage_merge(Arena *arena, const GitCall *call, const char *ours, const char *theirs,
                     Error *error);

/* `onto` with just the difference between two trees, whatever their history is. */
Merged lineage_replay(Arena *arena, const GitCall *call, const char *before, const char *after,
                      const char *onto, Error *error);

/* The part of a branch that none of some other commits has: by a merge, a squash or a rebase. */
typedef struct {
    const char *from; /* what to compare the branch with */
    Strings commits;  /* newest first; none if all is merged */
} Unmerged;

bool lineage_unmerged(Arena *arena, const GitCall *call, const Strings *others, const char *tip,
                      Unmerged *unmerged, Error *error);
