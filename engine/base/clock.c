#include "engine/base/clock.h"

int64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

char *clock_now_text(Arena *arena)
{
    return clock_text(arena, time(NULL));
}

char *clock_text(Arena *arena, int64_t seconds)
{
    time_t moment = (time_t)seconds;
    struct tm utc;
    gmtime_r(&moment, &utc);
    return arena_printf(arena, "%04d-%02d-%02dT%02d:%02d:%02dZ", utc.tm_year + 1900, utc.tm_mon + 1,
                        utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec);
}

bool clock_read(const char *text, int64_t *seconds)
{
    AUTO_ARENA Arena arena = {0};
    struct tm utc = {0};
    if (!strptime(text, "%Y-%m-%dT%H:%M:%SZ", &utc))
        return false;
    *seconds = timegm(&utc);
    return strcmp(clock_text(&arena, *seconds), text) == 0;
}

static bool shows_local;

void clock_show_local(void)
{
    shows_local = true;
}

const char *clock_shown(Arena *arena, const char *text)
{
    int64_t seconds;
    struct tm local;
    char shown[64];
    bool is_local = shows_local && text && clock_read(text, &seconds) &&
                    localtime_r(&(time_t){seconds}, &local) &&
                    strftime(shown, sizeof shown, "%F %T", &local);
    return is_local ? arena_strdup(arena, shown) : text;
}

int clock_compare(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? (a.tv_sec > b.tv_sec) - (a.tv_sec < b.tv_sec)
                                : (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}
