/* The `cagecheck` commands that a hooked agent may call: those that read, and a `check`, `run` or
 * `try --json` that widens nothing and asks nothing. What is not listed is refused. */
#pragma once

#include "engine/lang/shell/scan/effects.h"

/* What the call would do that is for a person, as "approve code"; NULL if it may go on. The agent
 * works in `folder`. */
const char *hook_command_deed(Arena *arena, const OwnCall *call, const char *folder);
