/* The growable byte buffer. `Buf buf = {0}` is ready; after any append, a NUL follows the data. */
#pragma once

#include "engine/base/mem.h"

#include <stdarg.h>

#define AUTO_BUF CLEANUP(buf_free)

typedef struct {
    char *data;
    size_t size, capacity;
} Buf;

void buf_add(Buf *buf, const void *data, size_t size);
void buf_add_text(Buf *buf, const char *text);
void buf_add_char(Buf *buf, char byte);
void buf_printf(Buf *buf, const char *format, ...) PRINTF_LIKE(2);
void buf_vprintf(Buf *buf, const char *format, va_list args) __attribute__((format(printf, 2, 0)));

/* Returns room for `more` bytes at the end. Write there, then call buf_resize. */
char *buf_reserve(Buf *buf, size_t more);

/* Sets the size: smaller, or larger within what buf_reserve gave. */
void buf_resize(Buf *buf, size_t size);

/* Takes this many of its first bytes away. */
void buf_drop(Buf *buf, size_t size);

/* Views, never NULL, valid until the buffer changes. */
const char *buf_text(const Buf *buf);
Bytes buf_bytes(const Buf *buf);

/* Leaves the buffer empty and usable. */
void buf_free(Buf *buf);
