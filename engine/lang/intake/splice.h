/* Puts an answer's code into the text of a file. Private to engine/lang/intake. */
#pragma once

#include "engine/base/error.h"
#include "engine/lang/intake/units.h"

/* How many of the functions and classes that the code defines the file has, as methods too. */
size_t splice_count_known(const Language *language, Bytes file, const Units *code);

/* Each definition takes the place of its namesake, or is added, and so are new imports. */
bool splice_definitions(Arena *arena, const Language *language, Bytes *file, const Units *code,
                        Error *error);

/* How often the file has these lines, whatever their margins and the blank lines among them.
 * `found` is the last such place. */
size_t splice_find(Bytes file, Bytes lines, Bytes *found);

/* The code gets the margin that `place` has. */
Bytes splice_replace(Arena *arena, Bytes file, Bytes place, Bytes code);

/* Whether a line says that code is left out there. */
bool splice_is_abridged(Bytes code);
