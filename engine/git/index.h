/* Git's index as a file. */
#pragma once

#include "engine/base/arena.h"

/* Whether a repository, a worktree or a submodule keeps its index at such a path. */
bool git_index_has_path(const char *path);

/* A digest of what is staged in it, without what git only remembers of the files to save time.
 * NULL for a form that is not the usual one. */
const char *git_index_digest(Arena *arena, int fd);
