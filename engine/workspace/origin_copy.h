/* The supervisor's bare repository, as a copy of upstream's branches and tags. */
#pragma once

#include "engine/workspace/upstream.h"
#include "engine/workspace/workspace.h"

typedef struct {
    const Workspace *workspace;
    Upstream upstream;
    Branches branches; /* upstream's, as just asked */
} OriginCopy;

/* Waits until no other fetch or push is changing it. Closing the descriptor ends the turn. */
int origin_copy_take_turn(const Workspace *workspace, Error *error);

/* Brings it up to date. Without `tags`, nothing is fetched while the branches are the same. */
bool origin_copy_refresh(Arena *arena, const Workspace *workspace, bool tags, OriginCopy *copy,
                         Error *error);

/* The same if upstream is on this machine, and so answers at once. Else it stays as it is. */
void origin_copy_glance(const Workspace *workspace);

/* Its own branches, with no word to upstream. */
bool origin_copy_branches(Arena *arena, const Workspace *workspace, Branches *branches,
                          Error *error);

/* Packs it, if git thinks that worth while. */
void origin_copy_tidy(const Workspace *workspace);
