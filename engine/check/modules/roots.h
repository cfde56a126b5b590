/* The folders of a project that may be on the import path, from its top, which is "". */
#pragma once

#include "engine/policy/project.h"

/* Set `arena` and `project`, and leave the rest zero. */
typedef struct {
    Arena *arena;
    const Project *project;
    Strings list;
} ModuleRoots;

/* Those that the cage gives the code, and those that the project's settings add. */
void module_roots_start(ModuleRoots *roots, bool pytest);

/* The folder that holds this file's top package. */
void module_roots_add_base(ModuleRoots *roots, const char *file);

/* For a file that adds to the path: the folders above it, and those that its words name there. */
void module_roots_add_named(ModuleRoots *roots, const char *file, const Strings *words);

bool module_roots_is_package(const ModuleRoots *roots, const char *folder);
