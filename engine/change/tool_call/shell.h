/* The effects of a shell command: the Python that it runs, and the files that its redirections and
 * the common file commands change. What any other program does is not seen. */
#pragma once

#include "engine/change/tool_call/effects.h"

/* `folder` is absolute. Paths and words in the result may hold the gaps of
 * engine/lang/shell/syntax.h. */
bool shell_effects(Effects *effects, const char *folder, const char *command, Error *error);
