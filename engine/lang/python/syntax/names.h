/* The distinct names of one tree. `PyNames names = {0}` is ready. */
#pragma once

#include "engine/base/vec.h"
#include "engine/lang/python/syntax/ast.h"

typedef struct {
    VEC(const PyName *) by_id;
    struct NameSlot *slots;
    size_t capacity;
} PyNames;

/* The one name with this text, which the arena then holds. */
const PyName *py_names_add(Arena *arena, PyNames *names, Bytes text);

/* The same and faster, for text that LANES more bytes follow. */
const PyName *py_names_add_padded(Arena *arena, PyNames *names, Bytes text);
