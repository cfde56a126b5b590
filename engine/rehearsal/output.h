/* What a rehearsal prints. Of more than the limit, the start and the end are kept. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/buf.h"

#include <stdint.h>

typedef struct {
    size_t part; /* how much is kept of each */
    Buf start, end;
    uint64_t size;
} Printed;

void printed_add(Printed *printed, Bytes piece);
/* Gives the text, and frees the rest. */
Bytes printed_finish(Arena *arena, Printed *printed);
