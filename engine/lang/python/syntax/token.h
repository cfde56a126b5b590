#pragma once

#include "engine/lang/language.h"

/* True, False and None are keywords, as are `match` and `case` where they open a block. */
CodeSpans py_spans(Arena *arena, Bytes source);
