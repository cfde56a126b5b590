/* The `cagecheck run` that lets a rehearsed command do the same for real. */
#pragma once

#include "engine/rehearsal/code.h"

/* A line for a shell, raw; in which FILE stands for code that was pasted. NULL if no line would do.
 */
const char *run_line_make(Arena *arena, const RehearsalRequest *request, const Code *code,
                          const Changes *changes);
