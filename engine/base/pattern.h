/* Regular expressions that cost nothing until they are first needed, and are then kept for the life
 * of the process. They match bytes, a dot matches a newline too, and $ only the end. Any number of
 * threads may use one at once. */
#pragma once

#include "engine/base/arena.h"

typedef struct {
    const char *source;
    void *code; /* NULL until first used */
} Pattern;

typedef enum { PATTERN_ABSENT, PATTERN_FOUND, PATTERN_GAVE_UP } PatternResult;

enum { PATTERN_GROUPS = 6 };

/* The whole match and then its groups. One that took no part is empty. */
typedef struct {
    Bytes group[PATTERN_GROUPS];
} PatternMatch;

/* Matches exactly at `at`. `found` is the first group, or else the whole match. */
PatternResult pattern_match_at(Pattern *pattern, Bytes bytes, size_t at, Bytes *found);

/* Takes `rest` off up to the end of its first match, if it has one. `match` may be NULL. */
bool pattern_take(Pattern *pattern, Bytes *rest, PatternMatch *match);

/* A copy of the first group of its first match; or NULL. */
const char *pattern_group(Arena *arena, Pattern *pattern, Bytes bytes);

/* Whether it matches anywhere. */
bool pattern_finds(Pattern *pattern, Bytes bytes);

/* The same for a pattern that describes a danger, so giving up counts as a match. */
bool pattern_may_find(Pattern *pattern, Bytes bytes);
