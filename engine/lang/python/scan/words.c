#include "engine/lang/python/scan/words.h"

#include <stdlib.h>
#include <string.h>

bool words_next(const char **words, Bytes *word)
{
    const char *start = *words;
    while (*start == ' ')
        start++;
    *words = strchrnul(start, ' ');
    *word = (Bytes){start, (size_t)(*words - start)};
    return word->size;
}

size_t words_count(const char *words)
{
    size_t count = 0;
    for (Bytes word; words_next(&words, &word);)
        count++;
    return count;
}

void words_put(WordIndex *index, const char *words, const void *value)
{
    map_reserve(&index->arena, &index->map, index->map.len + words_count(words));
    for (Bytes word; words_next(&words, &word);) {
        void **place = map_put(&index->arena, &index->map, word);
        *place = *place ? *place : (void *)value;
    }
}

void words_fill_from_list(WordIndex *index, const void *source)
{
    words_put(index, source, source);
}

/* Of two threads that fill it at once, the first to finish wins. */
static OUT_OF_LINE WordIndex *make(WordIndex **index, WordsFill *fill, const void *source)
{
    WordIndex *own = mem_alloc(sizeof *own), *first = NULL;
    fill(own, source);
    if (__atomic_compare_exchange_n(index, &first, own, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return own;
    arena_free(&own->arena);
    free(own);
    return first;
}

void *words_get(WordIndex **index, WordsFill *fill, const void *source, Bytes word)
{
    WordIndex *filled = __atomic_load_n(index, __ATOMIC_ACQUIRE);
    return map_get(&(filled ? filled : make(index, fill, source))->map, word);
}
