#include "engine/base/day.h"

#include "engine/base/clock.h"
#include "engine/base/line.h"
#include "engine/base/text.h"

#include <time.h>

enum { WEEK = 7, SHORTEST_NAME = 3, MOST_DIGITS = 4 };

/* Not every day has 24 hours. */
static int64_t start_of(struct tm date, int days_on, Zone zone)
{
    struct tm start = {.tm_year = date.tm_year,
                       .tm_mon = date.tm_mon,
                       .tm_mday = date.tm_mday + days_on,
                       .tm_isdst = -1};
    return zone == ZONE_LOCAL ? mktime(&start) : timegm(&start);
}

static struct tm date_of(time_t seconds, Zone zone)
{
    struct tm date = {0};
    (zone == ZONE_LOCAL ? localtime_r : gmtime_r)(&seconds, &date);
    return date;
}

static Day day_from(Arena *arena, struct tm date, int days_on, Zone zone)
{
    return (Day){arena_printf(arena, "%.10s", clock_text(arena, start_of(date, days_on, ZONE_UTC))),
                 clock_text(arena, start_of(date, days_on, zone)),
                 clock_text(arena, start_of(date, days_on + 1, zone) - 1)};
}

Day day_of(Arena *arena, int64_t seconds, Zone zone)
{
    return day_from(arena, date_of(seconds, zone), 0, zone);
}

/* Negative for a word that names no day. */
static int days_ago(Arena *arena, const char *word, int weekday)
{
    size_t digits = strspn(word, DIGITS);
    if (digits && digits <= MOST_DIGITS && text_is_among(word + digits, "d w"))
        return (int)strtol(word, NULL, 10) * (word[digits] == 'w' ? WEEK : 1);
    Strings names = text_words(arena, DAY_WORDS, " ");
    for (int at = 0; strlen(word) >= SHORTEST_NAME && at < (int)names.len; at++)
        if (text_starts(names.items[at], word))
            return at < 2 ? at : (weekday + WEEK + 1 - at) % WEEK;
    return -1;
}

bool day_read(Arena *arena, const char *text, Zone zone, Day *day)
{
    int64_t midnight;
    if (clock_read(arena_printf(arena, "%sT00:00:00Z", text), &midnight)) {
        *day = day_from(arena, date_of(midnight, ZONE_UTC), 0, zone);
        return true;
    }
    struct tm today = date_of(time(NULL), ZONE_LOCAL);
    int ago = days_ago(arena, text_lower(arena, bytes_of(text)), today.tm_wday);
    if (ago >= 0)
        *day = day_from(arena, today, -ago, ZONE_LOCAL);
    return ago >= 0;
}
