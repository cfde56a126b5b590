/* Reading a file without running or recording it: whole, or for what is new since a commit. */
#pragma once

#include "app/finding_approval.h"
#include "engine/change/judge.h"

/* A file that is taken as saved is scanned in its place in its repository. On failure there is
 * nothing to free. */
bool scan_file(const CheckRequest *request, Receipt *receipt, Error *error);

/* A commit, and what has changed since. */
typedef struct {
    Changes changes;
    Map judged;      /* by path */
    Strings guarded; /* changed files that are no code and are judged anyway, by absolute path */
    Shared shared;   /* the caller closes it */
} Baseline;

/* For the repository that holds `path`. It lives in the arena. */
bool scan_baseline(Arena *arena, const char *path, const char *ref, const Policy *policy,
                   size_t workers, Baseline *baseline, Error *error);

/* As scan_file, without the findings that the file had at that commit. Holds with a shared approval
 * become notes. Of a `guarded` file, only the name is needed. */
bool scan_file_since(Baseline *baseline, const CheckRequest *request, Receipt *receipt,
                     Error *error);
