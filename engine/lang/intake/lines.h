/* Lines of decoded text, and what they look like. For intake, and the reader of patches. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/pattern.h"
#include "engine/base/vec.h"

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Takes the first line off `rest`, without its newline. False when nothing is left. */
bool line_next(Bytes *rest, Bytes *line);

void line_add(Buf *out, Bytes line);

/* Adds code to a program, after a blank line. */
void lines_join(Buf *program, Bytes code);

Bytes line_skip(Bytes line, size_t count);

/* What was taken off `whole` to leave `rest`. */
Bytes line_before(Bytes whole, Bytes rest);

/* All of `whole` from where `part` begins. */
Bytes line_onward(Bytes whole, Bytes part);

bool line_is(Bytes line, const char *text);
bool line_has(Bytes line, const char *part);
bool line_starts(Bytes line, const char *prefix);
bool line_ends(Bytes line, const char *suffix);

/* Takes the prefix off, if it is there. */
bool line_take(Bytes *line, const char *prefix);

/* Takes off the leading bytes that are in the set, and counts them. */
size_t line_take_any(Bytes *line, const char *set);

/* Takes off the bytes up to the first that is in the set, and gives them. */
Bytes line_take_until(Bytes *line, const char *set);

/* Whether its first byte is in the set. */
bool line_starts_with_any(Bytes line, const char *set);

/* Whether it is one of the words in a list that spaces part. */
bool line_is_among(Bytes word, const char *list);

/* Without spaces of any kind and invisible marks: before it, or on both sides. */
Bytes line_unindented(Bytes line);
Bytes line_trimmed(Bytes line);
size_t line_indent(Bytes line); /* in bytes */

/* Adds it with plain spaces, and without invisible marks. */
void line_add_seen(Buf *out, Bytes line);

/* Whether it starts as an import, a definition, a loop, a call or an assignment does, and as prose
 * does not. */
bool line_is_code(Bytes line);

/* The first line for which `test` holds, as the text from there on; data is NULL if none. */
Bytes lines_find(Bytes text, bool (*test)(Bytes line));

/* Whether the first line that is neither blank nor a comment is code or opens a docstring. */
bool lines_begin_as_code(Bytes text);

/* Whether a line after these would lie inside a Python string. Triple quotes that a sentence only
 * mentions open none. */
bool lines_end_in_string(Bytes text);

Bytes lines_last_filled(Bytes text, Bytes otherwise);
size_t lines_count_filled(Bytes text);

/* Without the spaces and tabs that all its filled lines begin with. */
Bytes lines_dedented(Arena *arena, Bytes text);
