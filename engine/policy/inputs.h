/* What a run is given besides the snippet. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/vec.h"

enum { INPUTS_LIMIT = 32 * 1024 * 1024 }; /* for all files and standard input together */

/* The snippet's own name in its working folder. */
#define INPUTS_SNIPPET_NAME "snippet.py"

typedef struct {
    const char *name; /* a normal relative path, under the working folder */
    Bytes content;
    int64_t modified_ns; /* since 1970; 0 for a file that has no time of its own */
    const char *from;    /* the absolute path that it was read at, or NULL; never stored here */
} InputFile;

typedef struct {
    VEC(InputFile) files;
    Bytes standard_input; /* data is NULL if none was given */
    Strings args;
} Inputs;

/* Reads a file in. A relative path that stays under the working directory keeps its folders, so
 * that the snippet finds data/a.csv; any other is known by its last part. A path that
 * `secret_globs` or the built-in list marks as a secret is refused. */
bool inputs_add_file(Arena *arena, Inputs *inputs, const char *path, const Strings *secret_globs,
                     Error *error);
bool inputs_set_stdin(Arena *arena, Inputs *inputs, const char *path, const Strings *secret_globs,
                      Error *error);

/* Adds a file that is on no disk. The content is not copied. */
bool inputs_add_bytes(Arena *arena, Inputs *inputs, const char *name, Bytes content, Error *error);

/* Gives its copy at `path` the time that it had. */
bool inputs_restore_time(const InputFile *file, const char *path, Error *error);

Inputs inputs_copy(Arena *arena, const Inputs *inputs);
bool inputs_equal(const Inputs *a, const Inputs *b);

const InputFile *inputs_find(const Inputs *inputs, const char *name);
