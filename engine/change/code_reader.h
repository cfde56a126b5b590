/* Reads, of a change's contents, only what is code, and within bounds. */
#pragma once

#include "engine/change/changes.h"
#include "engine/git/objects.h"

typedef struct {
    Bytes bytes;       /* its data is NULL if it is not code, or has a fault */
    const char *fault; /* why what may be code was not read; or NULL */
} CodeRead;

/* For one side of a change. A link that is named as code gives its target. */
CodeRead code_reader_get(ObjectReader *objects, Arena *arena, const char *path, Content content);
