/* A day of the calendar, in the user's time zone or in UTC. */
#pragma once

#include "engine/base/arena.h"

#include <stdint.h>

typedef enum { ZONE_UTC, ZONE_LOCAL } Zone;

typedef struct {
    const char *name;         /* 2026-01-31 */
    const char *first, *last; /* its seconds, as clock_text gives them */
} Day;

#define DAY_WORDS "today yesterday monday tuesday wednesday thursday friday saturday sunday"

Day day_of(Arena *arena, int64_t seconds, Zone zone);

/* A date, in this zone; or a local day by one of DAY_WORDS, by a weekday's first three letters or
 * more, or as 7d or 2w ago. A weekday is the latest one, which may be today. */
bool day_read(Arena *arena, const char *text, Zone zone, Day *day);
