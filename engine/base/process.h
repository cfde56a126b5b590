/* Starts programs that the user trusts, outside any cage. Arguments never pass through a shell. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/buf.h"
#include "engine/base/error.h"

/* Runs argv[0], found on PATH, to its end, and gives its wait status. With `output`, standard input
 * is empty and up to `limit` bytes of standard output are collected; with NULL, it inherits both.
 * Standard error is inherited only in the second case. A program that prints more is killed. */
bool process_run(const char *const *argv, Buf *output, size_t limit, int *status, Error *error);

/* The same, and appends the start of its standard error to `said`. */
bool process_ask(const char *const *argv, Buf *output, size_t limit, Buf *said, int *status,
                 Error *error);

/* The path of a program in this one's own folder, or NULL. One that is handed secrets is never
 * taken from PATH or the working directory. */
const char *process_sibling(Arena *arena, const char *name);
