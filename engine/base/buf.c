#include "engine/base/buf.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static OUT_OF_LINE void grow(Buf *buf, size_t more)
{
    size_t needed = mem_sum(buf->size + 1, more);
    buf->capacity = needed + needed / 2 + 128;
    buf->data = mem_resize(buf->data, buf->capacity, 1);
    buf->data[buf->size] = '\0';
}

/* For these bytes and a NUL. */
static bool has_room(const Buf *buf, size_t more)
{
    return buf->data && more < buf->capacity - buf->size;
}

char *buf_reserve(Buf *buf, size_t more)
{
    if (!has_room(buf, more))
        grow(buf, more);
    return buf->data + buf->size;
}

void buf_resize(Buf *buf, size_t size)
{
    buf->size = size;
    if (buf->data)
        buf->data[size] = '\0';
}

void buf_add(Buf *buf, const void *data, size_t size)
{
    if (!has_room(buf, size)) {
        /* The bytes may be the buffer's own, and growing moves those. */
        size_t offset = (uintptr_t)data - (uintptr_t)buf->data;
        grow(buf, size);
        data = offset < buf->size ? buf->data + offset : data;
    }
    char *end = buf->data + buf->size;
    buf->size += size;
    end[size] = '\0';
    if (size)
        memcpy(end, data, size);
}

void buf_add_text(Buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_add_char(Buf *buf, char byte)
{
    *buf_reserve(buf, 1) = byte;
    buf->data[++buf->size] = '\0';
}

void buf_vprintf(Buf *buf, const char *format, va_list args)
{
    char usual[256];
    va_list copy;
    va_copy(copy, args);
    int length = vsnprintf(usual, sizeof usual, format, copy);
    va_end(copy);
    AUTO_FREE char *longer = NULL;
    if ((size_t)length >= sizeof usual)
        length = vasprintf(&longer, format, args);
    buf_add(buf, mem_require(length < 0 ? NULL : longer ? longer : usual), (size_t)length);
}

void buf_printf(Buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

void buf_drop(Buf *buf, size_t size)
{
    if (size) {
        memmove(buf->data, buf->data + size, buf->size - size);
        buf_resize(buf, buf->size - size);
    }
}

const char *buf_text(const Buf *buf)
{
    return buf->data ? buf->data : "";
}

Bytes buf_bytes(const Buf *buf)
{
    return (Bytes){buf_text(buf), buf->size};
}

void buf_free(Buf *buf)
{
    free(buf->data);
    *buf = (Buf){0};
}
