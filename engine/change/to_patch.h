/* A whole set of changes as one patch that `git apply` takes. What a patch cannot hold is on lines
 * that start with `#`, which git skips. Secrets are masked. */
#pragma once

#include "engine/change/changes.h"

typedef enum {
    PATCH_NOTE,
    PATCH_HEADER,
    PATCH_RANGE,
    PATCH_SAME,
    PATCH_REMOVED,
    PATCH_ADDED
} PatchLine;

/* A line has no newline. Those that git is to read are exact, and so may hold any other byte. */
typedef void PatchWriter(PatchLine kind, Bytes line);

/* The changes whose bytes are not in the patch. Each counts once. */
typedef struct {
    size_t masked;
    size_t stale;  /* they are no longer there as the rehearsal saw them */
    size_t others; /* no text, or in the way of what is none */
} PatchGaps;

/* `rehearsed` is that of the set's receipt. */
PatchGaps changes_to_patch(const Changes *changes, const Rehearsed *rehearsed, PatchWriter *write);
