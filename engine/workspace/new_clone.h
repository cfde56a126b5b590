/* Fills a new workspace: the supervisor's repository, and the clone before any agent has had it. */
#pragma once

#include "engine/workspace/layout.h"
#include "engine/workspace/upstream.h"

/* `draft` has its branch and its paths, and its folder is empty. */
bool new_clone_make(Arena *arena, const Repository *repository, const Upstream *upstream,
                    const Workspace *draft, Error *error);

/* Lets the supervisor's git use the other owners' repositories that the user's own git may. */
bool new_clone_trust_folders(Arena *arena, const Upstream *upstream, Error *error);

/* What a new clone is without. It reads the clone, so no agent may have run there yet. */
Strings new_clone_lacks(Arena *arena, const Workspace *draft);
