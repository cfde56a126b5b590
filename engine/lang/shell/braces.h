/* Bash's brace expansion, which works on a word as it is written. */
#pragma once

#include "engine/base/vec.h"

/* Where a word has a brace or a comma that is neither quoted nor part of an expansion, in order. */
typedef VEC(size_t) BraceMarks;

/* The words that the first pair of braces which expands gives, still as they would be written; none
 * if no pair does. A long run of numbers is given as one variable, since only its place matters.
 * `*budget` is in bytes, and falls below zero if it does not suffice. */
Strings braces_expand(Arena *arena, Bytes word, const BraceMarks *marks, long *budget);
