/* Finds the code in a project that has changed, by its files' times and without git. A list of the
 * folders and files is kept, so that only folders which changed are read again. */
#pragma once

#include "engine/base/vec.h"

#include <stdint.h>
#include <sys/stat.h>

/* In a larger project, only this many of its newest files are asked each time. That misses only a
 * write in place to another, in a folder where nothing else changed. */
enum { SWEEP_MOST_WATCHED = 6000 };

typedef struct {
    const char *top;
    const char *list;     /* the file in which the list is kept */
    int64_t since, until; /* by sweep_time */
    bool is_thorough;     /* every file is asked */
} Sweep;

/* When a file last changed in any way, in nanoseconds. No program can set that. */
int64_t sweep_time(const struct stat *info);

/* Whether a file of this name is looked at. */
bool sweep_takes(const char *name);

/* Absolute paths. Installed packages and caches are left out. */
Strings sweep_changed(Arena *arena, const Sweep *sweep);
