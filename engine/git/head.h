/* What is checked out, and where refs lead. It is read from git's files, since starting git would
 * take longer than a hook does. */
#pragma once

#include "engine/base/arena.h"

/* The git folder of the working tree whose top holds the .git; and the one that its worktrees
 * share.
 */
const char *git_own_folder(Arena *arena, const char *top);
const char *git_common_folder(Arena *arena, const char *git_dir);

/* The id of "HEAD" or of a ref by its full name; NULL if there is none or it cannot be told. */
const char *git_ref(Arena *arena, const char *git_dir, const char *ref);
const char *git_head(Arena *arena, const char *top);

/* The full name of the branch that is checked out, or NULL. */
const char *git_head_ref(Arena *arena, const char *git_dir);
