/* Short snippets that teach the rules. They go through the same engine as any paste. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"

typedef struct {
    const char *name;  /* for --preset */
    const char *title; /* at most 14 columns, for the console's list */
    const char *lesson;
    const char *source;
    bool has_sample; /* it is meant to be rehearsed on that */
} SnippetPreset;

extern const SnippetPreset snippet_presets[];
extern const size_t snippet_preset_count;

const SnippetPreset *snippet_preset_find(const char *name, Error *error);

/* Makes a temporary folder with a few made-up downloads, for the caller to erase; or gives NULL. */
const char *snippet_preset_sample(Arena *arena, Error *error);
