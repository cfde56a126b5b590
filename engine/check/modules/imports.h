/* What a Python text says about the modules that it can import. */
#pragma once

#include "engine/base/vec.h"

typedef struct {
    const char *module; /* dotted, after a dot for each level of a relative import */
    const char *member; /* of `from module import member`, "*" too; or NULL */
    int line;
    bool any_member; /* the rest of its name is known only at run time */
} ModuleImport;

typedef struct {
    VEC(ModuleImport) list;
    Strings exported; /* in __all__ */
    Strings folders;  /* its strings that could name a folder */
    bool extends_path;
} ModuleImports;

/* Statements, and names that are given as text to importlib, runpy, mock and pytest. */
ModuleImports module_imports_read(Arena *arena, Bytes text);
