/* What the tokens of a source say, without a tree. */
#pragma once

#include "engine/lang/language.h"

/* True, False and None are keywords, as are `match` and `case` where they open a block. */
CodeSpans py_spans(Arena *arena, Bytes source);
LogicalLines py_logical_lines(Arena *arena, Bytes source);
