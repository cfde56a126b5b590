/* Heap memory and cleanup attributes. Allocation never fails: the process exits with status 2,
 * which means "could not be checked", so running out of memory cannot become a verdict. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(mem_free_at)

/* For the rare part of a hot function, so that the common part saves no registers for it. */
#define OUT_OF_LINE __attribute__((noinline))

/* Bytes that someone else owns. Where this program makes them, a NUL follows the last one. */
typedef struct {
    const char *data;
    size_t size;
} Bytes;

/* Zeroed. */
void *mem_alloc(size_t size) __attribute__((returns_nonnull));
void *mem_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *mem_strdup(const char *text) __attribute__((returns_nonnull));
char *mem_printf(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Passes on what a library allocated, or exits if that is NULL. */
void *mem_require(void *memory) __attribute__((returns_nonnull));

/* The sum of two sizes. Exits if either is more than any machine has, so that it cannot wrap. */
size_t mem_sum(size_t a, size_t b);

/* Frees the pointer at this address. */
void mem_free_at(void *address);

static inline Bytes bytes_of(const char *text)
{
    return (Bytes){text, strlen(text)};
}

/* By content alone: no bytes at NULL equal no bytes anywhere. */
bool bytes_equal(Bytes a, Bytes b);
