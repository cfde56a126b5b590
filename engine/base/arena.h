/* Many allocations with one owner. `Arena arena = {0}` is ready, and may be moved by assignment. */
#pragma once

#include "engine/base/mem.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdint.h>

#define AUTO_ARENA CLEANUP(arena_free)
#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))

/* Of what a pointer points at. */
#define ARENA_COPY(arena, ...)                                                                     \
    memcpy(arena_alloc(arena, sizeof *(__VA_ARGS__)), (__VA_ARGS__), sizeof *(__VA_ARGS__))

typedef struct {
    struct ArenaBlock *blocks;
    char *next, *ready,
        *end;     /* in the present block, all aligned; zeros lie between the first two */
    size_t total; /* bytes taken from the heap, for callers that bound their memory */
} Arena;

enum { ARENA_ALIGNMENT = 8 };

/* Private: arena_alloc, when too little is ready. */
void *arena_alloc_slowly(Arena *arena, size_t size) __attribute__((returns_nonnull));

/* Zeroed, and aligned for pointers, 64-bit integers and doubles. */
static inline __attribute__((returns_nonnull)) void *arena_alloc(Arena *arena, size_t size)
{
    if (__builtin_expect(!size || size > (uintptr_t)arena->ready - (uintptr_t)arena->next, 0))
        return arena_alloc_slowly(arena, size);
    char *memory = arena->next;
    arena->next += (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

/* Copies `size` bytes and adds a NUL. */
char *arena_copy(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
Bytes arena_bytes(Arena *arena, Bytes bytes);
char *arena_text(Arena *arena, Bytes bytes) __attribute__((returns_nonnull));

/* NULL gives NULL. */
char *arena_strdup(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_vprintf(Arena *arena, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* Leaves the arena empty and usable. */
void arena_free(Arena *arena);
