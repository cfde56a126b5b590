/* Short snippets that teach the rules. They go through the same engine as any paste. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;  /* for --preset */
    const char *title; /* at most 14 columns, for the console's list */
    const char *lesson;
    const char *source;
} Preset;

size_t preset_count(void);
const Preset *preset_get(size_t index);
const Preset *preset_find(const char *name); /* or NULL */
