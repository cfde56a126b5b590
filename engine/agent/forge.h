/* Where a workspace's pull requests go. */
#pragma once

#include "engine/base/arena.h"

/* OWNER/NAME, from a remote's URL in any of git's forms. NULL for a path, or any other shape. */
const char *forge_repo_of(Arena *arena, const char *upstream);
