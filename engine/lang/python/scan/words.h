/* Lists of words with spaces between them, as the scan's tables are written. */
#pragma once

#include "engine/base/map.h"

#include <stdbool.h>

/* Takes the next word off the list; false at its end. */
bool words_next(const char **words, Bytes *word);

/* A table from words to values, for long lists. */
typedef struct {
    Arena arena;
    Map map;
} WordIndex;

size_t words_count(const char *words);

/* A word keeps its first value. The list must outlive the index. */
void words_put(WordIndex *index, const char *words, const void *value);

typedef void WordsFill(WordIndex *index, const void *source);

/* The word's value, or NULL. `*index` starts as NULL, is filled from `source` when it is first
 * needed, and lasts as long as the process. Any number of threads may call at once. */
void *words_get(WordIndex **index, WordsFill *fill, const void *source, Bytes word);

/* Fills an index from one list, so that each of its words has some value. */
WordsFill words_fill_from_list;
