/* Finds the user's Python and the folders that it needs to read, from its layout on disk. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/vec.h"

typedef struct {
    const char *path;       /* what is started: absolute, past any shim, still inside its venv */
    const char *binary;     /* the same with every link resolved */
    const char *version;    /* "3.12" */
    const char *project;    /* as it was given */
    bool chosen_by_project; /* the way to it leads through the project, so it runs only caged */
    Strings readable;       /* its libraries and packages, with every link resolved */
} Interpreter;

/* The Python of a .venv or venv, at or above this folder, that has this module; or NULL. */
const char *interpreter_with_module(Arena *arena, const char *folder, const char *module);

/* `choice` is --python, a path or a name on PATH. NULL takes the active virtual environment, else
 * python3 on PATH. `project` is the root of the code's project, or NULL. Its .venv or venv comes
 * before PATH. Nothing in the project is started to find out, and its links open nothing. */
bool interpreter_find(Arena *arena, const char *choice, const char *home, const char *project,
                      Interpreter *interpreter, Error *error);
