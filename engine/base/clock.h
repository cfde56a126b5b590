#pragma once

#include "engine/base/arena.h"

#include <stdint.h>
#include <time.h>

/* Milliseconds on a clock that only goes forward. */
int64_t clock_ms(void);

/* As strcmp. */
int clock_compare(struct timespec a, struct timespec b);

/* The time in UTC, as 2026-01-31T09:30:00Z. Such texts sort by time. */
char *clock_now_text(Arena *arena);
char *clock_text(Arena *arena, int64_t seconds);

/* The seconds since 1970 of such a text. False for any other, and for a day that does not exist. */
bool clock_read(const char *text, int64_t *seconds);

/* Such a text for a person to read. It is as it was, unless clock_show_local was called: from then
 * on it is in the user's zone, as 2026-01-31 10:30:00. */
const char *clock_shown(Arena *arena, const char *text);
void clock_show_local(void);
