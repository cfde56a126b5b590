/* What a statement says, however it is laid out. It takes any bytes, however broken. */
#pragma once

#include "engine/base/vec.h"

/* One logical line. */
typedef struct {
    int first_line, last_line;
    Bytes words; /* its tokens, without comments, spacing, the kind of quotes or trailing commas */
} PyShape;

typedef VEC(PyShape) PyShapes;

/* In order, in the arena. */
PyShapes py_shapes(Arena *arena, Bytes source);
