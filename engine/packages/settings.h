/* Where the user's own uv or pip gets its packages. A project's files have no say in that. */
#pragma once

#include "engine/base/buf.h"
#include "engine/egress/placeholders.h"

typedef struct {
    const char *tool; /* "uv" or "pip" */
    Strings argv;     /* up to the target and the packages. It holds no credential */
    GrantList hosts;
    Placeholders placeholders; /* for the indexes' credentials */
    Strings readable, hidden;  /* the tool and the local indexes; and what else lies in those */
    const char *authority;     /* pip's `cert`; or "" */
} IndexSettings;

/* Appends text that changes when the settings do, less their passwords. It starts no program. */
void settings_describe(Arena *arena, const char *home, Buf *out);

/* `python` is run outside any cage. */
bool settings_read(Arena *arena, const char *home, const char *python, IndexSettings *settings,
                   Error *error);
