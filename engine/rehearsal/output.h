/* What a rehearsal prints. Of more than the limit, the start and the end are kept. */
#pragma once

#include "engine/rehearsal/state.h"

typedef struct {
    int fd; /* to read it from; -1 after its end */
    Buf start, end;
    uint64_t size;
} Printed;

/* Gives the end that the code writes to, or -1. */
int printed_open(Printed *printed);
/* Returns whether there may be more to read at once. */
bool printed_collect(Printed *printed, const RehearsalRequest *request, int stream);
/* Gives the text, and frees the rest. */
Bytes printed_finish(Arena *arena, Printed *printed, const RehearsalRequest *request);
