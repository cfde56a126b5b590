/* The Python among a repository's blobs, read with few processes. */
#pragma once

#include "engine/base/map.h"
#include "engine/git/objects.h"

typedef struct {
    Bytes bytes;       /* its data is NULL if it is not Python, or has a fault */
    const char *fault; /* why what may be Python was not read; or NULL */
} Blob;

/* Set `arena`, and leave the rest zero. */
typedef struct {
    Arena *arena;
    Strings ids;
    Map wanted;
} Blobs;

/* For a side of a change, which may have no file. A link with a Python name gives its target. */
void blobs_want(Blobs *blobs, const char *path, unsigned mode, const char *id);

bool blobs_read(Blobs *blobs, const GitCall *call, Error *error);

Blob blobs_get(const Blobs *blobs, const char *path, unsigned mode, const char *id);
