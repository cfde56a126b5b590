/* Tells a file's format by its first bytes. */
#pragma once

#include "engine/base/arena.h"

typedef enum { FORMAT_PICTURE, FORMAT_RECORDING, FORMAT_DOCUMENT, FORMAT_ARCHIVE } FormatKind;

typedef struct {
    FormatKind kind;
    const char *name, *mark;
    size_t mark_at;
    /* Where a picture's header has its size, if it is read. */
    size_t width_at, height_at, digits;
    bool big_endian;
} Format;

/* NULL for any other. */
const Format *format_of(Bytes start);

/* "JPEG picture", if `before` was one and `after` is no picture, and so on; or NULL. */
const char *format_lost(Arena *arena, Bytes before, Bytes after);
