/* The files of code that paths stand for: a folder gives its Python, notebooks and shell scripts.
 */
#pragma once

#include "engine/base/vec.h"

typedef struct {
    const char *path;  /* begins with the folder as it was given, unless that is "." */
    const char *fault; /* why this file or folder cannot be read, naming it; or NULL */
    size_t given;      /* which of the paths it comes from */
    bool from_folder;
} CodeFile;

typedef struct {
    VEC(CodeFile) list; /* in the order of the paths, and each folder's by name, byte for byte */
    bool has_folder;
    Strings warnings; /* empty folders, notebooks left out, and where git could not be asked */
    size_t environments, folder_links; /* how many were left out */
} CodeFiles;

/* What git ignores, what is not tracked in a virtual environment, and links to folders are left
 * out, but a folder that is named is meant. Submodules and nested repositories are entered, under
 * their own rules. A folder adds no file that is there already. "-" is never a folder. */
CodeFiles code_files_find(Arena *arena, const Strings *paths, const Strings *secret_globs,
                          bool only_python);
