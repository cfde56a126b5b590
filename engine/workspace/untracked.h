/* The files of a workspace that git knows nothing of, and that cannot be made again: the ignored
 * ones in the clone, those whose changes `git status` is told to skip, and those in the home. */
#pragma once

#include "engine/workspace/workspace.h"

/* Sorted: from the top of the clone, or from ~/. Fails if it cannot tell. The workspace must have
 * been claimed, and the caller must hold no open database. */
bool untracked_find(Arena *arena, const Workspace *workspace, Strings *files, Error *error);
