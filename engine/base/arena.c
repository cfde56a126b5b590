#include "engine/base/arena.h"

#include "engine/base/buf.h"

#include <stdlib.h>
#include <sys/param.h>

/* Most arenas stay within a first block, which malloc has ready at this size. */
enum { FIRST_BLOCK = 1024, STRETCH = 2048, SMALLEST_BLOCK = 4096, LARGEST_BLOCK = 64 * 1024 };

struct ArenaBlock {
    struct ArenaBlock *next;
    char data[];
};

static char *add_block(Arena *arena, size_t size)
{
    struct ArenaBlock *block = mem_resize(NULL, 1, mem_sum(sizeof *block, size));
    block->next = arena->blocks;
    arena->blocks = block;
    arena->total += size;
    return block->data;
}

static size_t room(const Arena *arena)
{
    return (uintptr_t)arena->end - (uintptr_t)arena->next;
}

static bool needs_own_block(const Arena *arena, size_t size)
{
    return size >= SMALLEST_BLOCK && size > room(arena);
}

/* Zeroing a stretch at a time is faster than each object apart, and touches few unused pages. */
void *arena_alloc_slowly(Arena *arena, size_t size)
{
    if (needs_own_block(arena, size))
        return memset(add_block(arena, size), 0, size);
    size = size ? size : 1;
    if (size > room(arena)) {
        size_t block = !arena->total && size <= FIRST_BLOCK
                           ? FIRST_BLOCK
                           : MIN(arena->total + SMALLEST_BLOCK, LARGEST_BLOCK) / STRETCH * STRETCH;
        arena->next = arena->ready = add_block(arena, block);
        arena->end = arena->next + block;
        ASAN_POISON_MEMORY_REGION(arena->next, block);
    }
    if (arena->ready < arena->next + size) {
        size_t more = (size_t)MIN(roundup(arena->next + size - arena->ready, STRETCH),
                                  arena->end - arena->ready);
        ASAN_UNPOISON_MEMORY_REGION(arena->ready, more);
        memset(arena->ready, 0, more);
        ASAN_POISON_MEMORY_REGION(arena->ready, more);
        arena->ready += more;
    }
    return arena_alloc(arena, size);
}

char *arena_copy(Arena *arena, const void *data, size_t size)
{
    size_t whole = mem_sum(size, 1);
    char *copy =
        needs_own_block(arena, whole) ? add_block(arena, whole) : arena_alloc(arena, whole);
    copy[size] = '\0';
    return size ? memcpy(copy, data, size) : copy;
}

Bytes arena_bytes(Arena *arena, Bytes bytes)
{
    return (Bytes){arena_copy(arena, bytes.data, bytes.size), bytes.size};
}

char *arena_strdup(Arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(Arena *arena, const char *format, va_list args)
{
    AUTO_BUF Buf text = {0};
    buf_vprintf(&text, format, args);
    return arena_copy(arena, text.data, text.size);
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void arena_free(Arena *arena)
{
    while (arena->blocks) {
        struct ArenaBlock *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (Arena){0};
}

char *arena_text(Arena *arena, Bytes bytes)
{
    return arena_copy(arena, bytes.data, bytes.size);
}
