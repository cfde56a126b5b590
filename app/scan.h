/* Reading a file without running or recording it: whole, or for what is new since a commit. */
#pragma once

#include "engine/change/judge.h"

/* A file that is taken as saved is scanned in its place in its repository. On failure there is
 * nothing to free. */
bool scan_file(const CheckRequest *request, Receipt *receipt, Error *error);

/* A commit, and what has changed since. */
typedef struct {
    Changes changes;
    const char *commit;
    Map judged; /* by path */
} Baseline;

/* For the repository that holds `path`. It lives in the arena. */
bool scan_baseline(Arena *arena, const char *path, const char *ref, const Policy *policy,
                   Baseline *baseline, Error *error);

/* As scan_file, without the findings that the file had at that commit. */
bool scan_file_since(const Baseline *baseline, const CheckRequest *request, Receipt *receipt,
                     Error *error);
