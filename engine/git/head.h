/* Which commit a working tree has checked out. */
#pragma once

#include "engine/base/arena.h"

/* Its id, or NULL if there is none yet or it cannot be told. `top` holds the .git. It is read from
 * git's files, since starting git would take longer than a hook does. */
const char *git_head(Arena *arena, const char *top);
