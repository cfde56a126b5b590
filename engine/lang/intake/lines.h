/* Lines of decoded text, and what they look like. For intake, and the reader of patches. */
#pragma once

#include "engine/base/line.h"
#include "engine/base/pattern.h"
#include "engine/base/vec.h"

/* Adds code to a program, after a blank line. */
void lines_join(Buf *program, Bytes code);

/* Without spaces of any kind and invisible marks: before it, or on both sides. */
Bytes line_unindented(Bytes line);
Bytes line_trimmed(Bytes line);
size_t line_indent(Bytes line); /* in bytes */

/* Adds it with plain spaces, and without invisible marks. */
void line_add_seen(Buf *out, Bytes line);

/* Whether it starts as an import, a definition, a loop, a call or an assignment does, and as prose
 * does not. */
bool line_is_code(Bytes line);

/* Whether it is neither blank nor a comment. */
bool line_is_statement(Bytes line);

/* The first line for which `test` holds, as the text from there on; data is NULL if none. */
Bytes lines_find(Bytes text, bool (*test)(Bytes line));

/* Whether the first line that is neither blank nor a comment is code or opens a docstring. */
bool lines_begin_as_code(Bytes text);

/* Whether a line after these would lie inside a Python string. Triple quotes that a sentence only
 * mentions open none. */
bool lines_end_in_string(Bytes text);

/* Whether it is only what Python takes for white space. */
bool lines_are_space(Bytes text);

Bytes lines_last_filled(Bytes text, Bytes otherwise);
size_t lines_count_filled(Bytes text);

/* Without the spaces and tabs that all its filled lines begin with. */
Bytes lines_dedented(Arena *arena, Bytes text);
