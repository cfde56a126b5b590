/* Reading a line, or any other stretch of bytes, without copying it. */
#pragma once

#include "engine/base/buf.h"

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NAME_LETTERS LOWER UPPER DIGITS "_"

/* Takes the first line off `rest`, without its newline. False when nothing is left. */
bool line_next(Bytes *rest, Bytes *line);

/* The same with its newline; empty when nothing is left. */
Bytes line_take_whole(Bytes *rest);

void line_add(Buf *out, Bytes line);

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

bool line_is_ascii(Bytes line);

/* The number, from 1, of the line that holds this offset. */
size_t line_number_at(Bytes text, size_t offset);
