/* What an expression's place in a program says that it is: a password, a key, or nothing of the
 * kind. Private to this folder. */
#pragma once

#include "engine/base/map.h"
#include "engine/lang/python/syntax/ast.h"
#include "engine/policy/secrets/hint.h"

enum { MOST_LEVELS = 12, MOST_SIBLINGS = 16 };

typedef struct PyStep {
    const PyNode *node, *previous;
    size_t index; /* among its parent's children */
    const struct PyStep *up;
} PyStep;

typedef struct {
    Hint hint;
    Bytes name;
} PyRole;

/* Set the first two, and leave the rest zero. */
typedef struct {
    Arena *arena;
    const PyNode *root;
    Map definitions; /* functions and classes by name, once `defined` */
    bool defined;
    const PyNode *list; /* the last that was asked about */
    bool list_holds_examples;
} PyRoles;

/* Asks no more than `levels` of the nodes above it. */
PyRole role_of(PyRoles *roles, const PyStep *step, int levels);

/* A variable's or an attribute's; "" for any other node and for NULL. */
const char *role_name_of(const PyNode *node);
