/* The growable array. `VEC(T) vec = {0}` is ready. It grows in an arena, which then owns it, or
 * with a NULL arena on the heap, for VEC_FREE to release. One vector keeps to one of the two. */
#pragma once

#include "engine/base/arena.h"

#include <stdbool.h>
#include <stdlib.h>

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t len, capacity;                                                                      \
    }

/* The item is evaluated before the vector grows, so it may be one of the vector's own. */
#define VEC_PUSH(arena, vec, ...)                                                                  \
    do {                                                                                           \
        __typeof__(*(vec)->items) pushed_ = (__VA_ARGS__);                                         \
        if (!(vec)->items || (vec)->len == (vec)->capacity)                                        \
            (vec)->items = vec_grow(arena, (void *)(vec)->items, &(vec)->capacity,                 \
                                    sizeof(__typeof__(pushed_)));                                  \
        (vec)->items[(vec)->len++] = pushed_;                                                      \
    } while (0)

/* Adds an element and gives its address, for the caller to fill. */
#define VEC_ADD(arena, vec)                                                                        \
    ((vec)->len == (vec)->capacity                                                                 \
         ? (void)((vec)->items =                                                                   \
                      vec_grow(arena, (vec)->items, &(vec)->capacity, sizeof *(vec)->items))       \
         : (void)0,                                                                                \
     &(vec)->items[(vec)->len++])

/* `item` points at each element in turn. The vector must not grow meanwhile. */
#define VEC_EACH(item, vec)                                                                        \
    for (__auto_type item = (vec)->items; item && item < (vec)->items + (vec)->len; item++)

/* For items that == compares. */
#define VEC_HAS(vec, value)                                                                        \
    ({                                                                                             \
        bool has_ = false;                                                                         \
        VEC_EACH (each_, vec)                                                                      \
            has_ |= *each_ == (value);                                                             \
        has_;                                                                                      \
    })

/* qsort may not be given the NULL of an empty one. */
#define VEC_SORT(vec, compare)                                                                     \
    ((vec)->len ? qsort((void *)(vec)->items, (vec)->len, sizeof *(vec)->items, compare) : (void)0)

#define VEC_FREE(vec)                                                                              \
    (free((void *)(vec)->items), (vec)->items = NULL, (vec)->len = (vec)->capacity = 0)

typedef VEC(const char *) Strings;

void *vec_grow(Arena *arena, void *items, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

bool strings_contain(const Strings *strings, const char *text);
void strings_sort(Strings *strings);
void strings_printf(Arena *arena, Strings *strings, const char *format, ...) PRINTF_LIKE(3);

/* The texts are not copied. `more` is another vector, and `words` ends with a NULL. */
void strings_add_once(Arena *arena, Strings *strings, const char *text); /* unless it is there */
void strings_add_all(Arena *arena, Strings *strings, const Strings *more);
void strings_add_words(Arena *arena, Strings *strings, const char *const *words);

/* Those of `all` that `other` does not have, each once. */
Strings strings_lacking(Arena *arena, Strings all, Strings other);
