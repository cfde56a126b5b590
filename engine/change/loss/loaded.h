/* One side of a change, as bytes. A large file is mapped, so only what is looked at is read. */
#pragma once

#include "engine/base/buf.h"
#include "engine/change/changes.h"

#define AUTO_LOADED CLEANUP(loaded_free)

typedef struct {
    Bytes bytes; /* no NUL need follow. Empty unless it was read */
    bool was_read;
    bool is_mapped;
    Buf own, converted;
} Loaded;

/* Only a regular file is read, and not through a link. */
Loaded loaded_of(Content content);
void loaded_free(Loaded *loaded);

/* Its bytes; or for UTF-16, the same as UTF-8. */
Bytes loaded_text(Loaded *loaded);

bool loaded_is_text(Bytes bytes);
bool loaded_is_database(Bytes bytes);

/* 0 for what is no regular file. */
uint64_t content_size(Content content);
