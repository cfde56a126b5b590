/* The Python files, scripts and notebooks in a folder. */
#pragma once

#include "engine/base/vec.h"

typedef struct {
    const char *path;  /* begins with the folder as it was given, unless that is "." */
    const char *fault; /* why this file or folder cannot be read, naming it; or NULL */
} TreeEntry;

/* `Tree tree = {0}` is ready. */
typedef struct {
    VEC(TreeEntry) entries; /* each folder's by name, byte for byte */
    Strings warnings;       /* where git could not say what it ignores; notebooks left out */
    size_t environments, folder_links; /* how many were left out */
} Tree;

/* Adds what is under the folder, leaving out what git ignores, what is not tracked in a virtual
 * environment, and links to folders. The folder itself is meant, even if it is one of those.
 * Submodules and nested repositories are entered, under their own rules. */
void tree_add(Arena *arena, Tree *tree, const char *folder, const Strings *secret_globs);
