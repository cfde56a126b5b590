#pragma once

#include "engine/base/arena.h"

#include <stdint.h>

/* Milliseconds on a clock that only goes forward. */
int64_t clock_ms(void);

/* The time in UTC, as 2026-01-31T09:30:00Z. Such texts sort by time. */
char *clock_now_text(Arena *arena);
char *clock_text(Arena *arena, int64_t seconds);

/* The seconds since 1970 of such a text. False for any other, and for a day that does not exist. */
bool clock_read(const char *text, int64_t *seconds);

/* Whether it is a real day, written as 2026-01-31. */
bool clock_is_day(const char *text);
