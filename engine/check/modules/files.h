/* Finds and reads the files behind a module's name. Paths are from the project's top. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/base/vec.h"

enum { MODULE_LARGEST = 128 * 1024 * 1024 };

/* Set `arena` and `root`, and leave the rest zero. */
typedef struct {
    Arena *arena;
    const char *root;
    Map listed, by_stem;
} ModuleFiles;

/* A normal path, with "" for the top on either side. */
const char *module_files_join(Arena *arena, const char *folder, const char *name);

bool module_files_is_importable(const char *suffix);

/* For the stem a/b: a/b.py and a/b/__init__.py, and the compiled forms of both, where they exist.
 * Fails if a folder that Python could list cannot be listed here. */
bool module_files_of(ModuleFiles *files, const char *stem, Strings *names, Error *error);

/* Fails for what is no regular file inside the project. */
bool module_files_read(const char *root, const char *name, Buf *bytes, Error *error);
