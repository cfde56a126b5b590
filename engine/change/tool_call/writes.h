/* The writes of a tool call that no shell command names. */
#pragma once

#include "engine/lang/shell/scan/effects.h"

/* Agents often edit a file with a few lines of Python in a shell command. Adds the files that the
 * scan sees such text write. `policy` has no workplace. */
void writes_of_python(Effects *effects, const Policy *policy, const Program *program);

/* A command that does what a file tool does, with only the lines that are new. So there is one
 * judge, and something for a person to read and approve. */
const char *writes_as_command(Arena *arena, const FileEffect *file);
