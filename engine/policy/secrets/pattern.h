/* Regular expressions that cost nothing until they are first needed. Private to
 * engine/policy/secrets. */
#pragma once

#include "engine/base/mem.h"

#include <stdbool.h>

typedef struct {
    const char *source;
    void *code; /* NULL until first used */
} Pattern;

typedef enum { PATTERN_ABSENT, PATTERN_FOUND, PATTERN_GAVE_UP } PatternResult;

/* Matches exactly at `at`. `found` is the first group, or else the whole match. */
PatternResult pattern_match_at(Pattern *pattern, Bytes bytes, size_t at, Bytes *found);

/* Whether it matches anywhere. */
bool pattern_finds(Pattern *pattern, Bytes bytes);

/* The same for a pattern that describes a secret, so giving up counts as a match. */
bool pattern_search(Pattern *pattern, const char *text);
