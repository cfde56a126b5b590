#include "engine/base/mem.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void *mem_require(void *memory)
{
    if (memory)
        return memory;
    fputs("cagecheck: out of memory\n", stderr);
    exit(2);
}

size_t mem_sum(size_t a, size_t b)
{
    if ((a | b) > SIZE_MAX / 4)
        mem_require(NULL);
    return a + b;
}

void *mem_alloc(size_t size)
{
    return mem_require(calloc(1, size ? size : 1));
}

void *mem_resize(void *memory, size_t count, size_t size)
{
    return mem_require(reallocarray(memory, count ? count : 1, size));
}

char *mem_strdup(const char *text)
{
    return mem_require(strdup(text));
}

char *mem_printf(const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return mem_require(length < 0 ? NULL : text);
}

void mem_free_at(void *address)
{
    free(*(void **)address);
}

bool bytes_equal(Bytes a, Bytes b)
{
    return a.size == b.size && (!a.size || a.data == b.data || memcmp(a.data, b.data, a.size) == 0);
}
