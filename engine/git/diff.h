/* The difference between two texts, line by line. */
#pragma once

#include "engine/base/vec.h"

typedef enum { DIFF_SAME, DIFF_REMOVED, DIFF_ADDED } DiffKind;

typedef struct {
    DiffKind kind;
    int number; /* from 1: in the old text if it was removed, else in the new */
    Bytes text; /* within the text that was given, with its newline */
} DiffLine;

typedef VEC(DiffLine) Diff;

/* Every line of both texts, in order, as git matches them. Without git, each is compared with the
 * one of its own number. */
Diff diff_lines(Arena *arena, Bytes old, Bytes new);

typedef struct {
    Bytes old, new;
    Diff diff;
} DiffPair;

/* The same for each pair, by one process. */
void diff_pairs(Arena *arena, DiffPair *pairs, size_t count);

/* As a unified diff has them, with three lines of context. */
Bytes diff_hunks(Arena *arena, const Diff *diff);
