/* Reads Python 3.8 to 3.15 into a tree, in time and memory linear in the source.
 *
 * It accepts what `ast.parse` of those versions does, and like that leaves to the compiler such
 * faults as `return` outside a function. The few oddities that versions read in different ways are
 * errors. The source is UTF-8 with no byte order mark and needs no NUL after it. Lines end in \n;
 * as in CPython, \r\n and a lone \r end one too. */
#pragma once

#include "engine/lang/python/syntax/names.h"

typedef struct {
    PyNode *root; /* a PY_BLOCK, never NULL */
    PyNames names;

    /* The first syntax error, or NULL. It starts in lower case and has no last full stop. The
     * statement is a PY_INVALID, and those around it are still in the tree. */
    const char *error;
    uint32_t error_line;
    bool too_deep; /* some statement passed a limit on nesting, so CPython might accept it */

    /* The line of the first PY_NOTEBOOK, or 0. It is not Python, but does not set `error`. */
    uint32_t notebook_line;
} PyTree;

/* Never fails. The arena owns the tree and all its text. */
PyTree py_parse(Arena *arena, Bytes source);

/* Whether it has no error and no notebook line. Stops at the first of either. */
bool py_is_valid(Bytes source);
