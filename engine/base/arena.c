#include "engine/base/arena.h"

#include "engine/base/buf.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_BLOCK = 4096, LARGEST_BLOCK = 64 * 1024 };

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
    ASAN_POISON_MEMORY_REGION(block->data, size);
    return block->data;
}

void *arena_take_slowly(Arena *arena, size_t size)
{
    if (size >= SMALLEST_BLOCK) {
        char *memory = add_block(arena, size);
        ASAN_UNPOISON_MEMORY_REGION(memory, size);
        return memory;
    }
    size = size ? size : 1;
    if (size > arena->left) {
        arena->left = arena->total < LARGEST_BLOCK ? arena->total + SMALLEST_BLOCK : LARGEST_BLOCK;
        arena->left &= ~(size_t)(ARENA_ALIGNMENT - 1);
        arena->next = add_block(arena, arena->left);
    }
    return arena_take(arena, size);
}

char *arena_copy(Arena *arena, const void *data, size_t size)
{
    char *copy = arena_take(arena, mem_sum(size, 1));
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
