#include "engine/base/vec.h"

#include "engine/base/map.h"

void *vec_grow(Arena *arena, void *items, size_t *capacity, size_t item_size)
{
    size_t used = *capacity * item_size;
    *capacity = *capacity ? *capacity * 2 : 4;
    if (!arena)
        return mem_resize(items, *capacity, item_size);
    void *larger = arena_alloc(arena, *capacity * item_size);
    return used ? memcpy(larger, items, used) : larger;
}

bool strings_contain(const Strings *strings, const char *text)
{
    VEC_EACH (item, strings)
        if (strcmp(*item, text) == 0)
            return true;
    return false;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(Strings *strings)
{
    VEC_SORT(strings, compare_strings);
}

void strings_printf(Arena *arena, Strings *strings, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    VEC_PUSH(arena, strings, arena_vprintf(arena, format, args));
    va_end(args);
}

void strings_add_once(Arena *arena, Strings *strings, const char *text)
{
    if (!strings_contain(strings, text))
        VEC_PUSH(arena, strings, text);
}

void strings_add_all(Arena *arena, Strings *strings, const Strings *more)
{
    VEC_EACH (text, more)
        VEC_PUSH(arena, strings, *text);
}

void strings_add_words(Arena *arena, Strings *strings, const char *const *words)
{
    for (; *words; words++)
        VEC_PUSH(arena, strings, *words);
}

Strings strings_lacking(Arena *arena, Strings all, Strings other)
{
    Map known = {0};
    Strings lacking = {0};
    VEC_EACH (each, &other)
        map_add(arena, &known, bytes_of(*each));
    VEC_EACH (each, &all)
        if (map_add(arena, &known, bytes_of(*each)))
            VEC_PUSH(arena, &lacking, *each);
    return lacking;
}
