/* Python text as classified spans, for colouring. It takes any bytes, however broken. */
#pragma once

#include "engine/base/vec.h"

typedef enum {
    PY_SPAN_KEYWORD, /* True, False and None too; `match` and `case` where they open a block */
    PY_SPAN_NAME,
    PY_SPAN_DEFINITION, /* the name after `def` or `class` */
    PY_SPAN_NUMBER,
    PY_SPAN_STRING, /* an f-string's fields are spans of their own; an unclosed string counts */
    PY_SPAN_COMMENT,
    PY_SPAN_OPERATOR, /* brackets and punctuation too */
    PY_SPAN_ERROR,    /* characters that Python has no use for */
} PySpanKind;

typedef struct {
    size_t start, end; /* byte offsets; `end` is past the last byte */
    PySpanKind kind;
} PySpan;

typedef VEC(PySpan) PySpans;

/* The spans in order, in the arena. None is empty, none overlap, and a string may cross lines. Only
 * white space and line continuations lie between them. */
PySpans py_spans(Arena *arena, Bytes source);
