/* Asks the user's own git about a repository. Nothing passes through a shell, and the file monitor
 * that a repository's configuration may name is not started. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/error.h"
#include "engine/base/vec.h"

#define GIT_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { GIT_LIST_LIMIT = 256 * 1024 * 1024 };

/* The text without the user, password and query of each URL in it. */
const char *git_scrub(Arena *arena, const char *text);

/* Why git failed, in one scrubbed line, from what it wrote to standard error. */
const char *git_cause(Arena *arena, Bytes said);

/* Runs git in that folder, and collects up to `limit` bytes of its output. Any status but 0 fails,
 * with git's own last words. */
bool git_run(const char *folder, const char *const *words, size_t limit, Buf *out, Error *error);

/* For output in which a NUL ends each field. They are in the arena. */
bool git_fields(Arena *arena, const char *folder, const char *const *words, Strings *fields,
                Error *error);

/* For an answer of one line. NULL on failure. */
const char *git_line(Arena *arena, const char *folder, const char *const *words, Error *error);

/* The top of the working tree that holds this folder, with every link resolved. NULL if there is
 * none. */
const char *git_root(Arena *arena, const char *folder, Error *error);
