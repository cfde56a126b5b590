/* Whether what git has staged may be committed, and the pre-commit hook that asks. Both are for the
 * working directory's repository. */
#pragma once

#include "app/file_gate.h"

/* Counts of staged files of code, but for those that are left out. */
typedef struct {
    size_t passed, held, blocked, rejected, unread;
} CommitTally;

/* Called for each file in turn. `fault` is set if it could not be judged. */
typedef void CommitReport(const void *context, const JudgedFile *file, const FileGate *file_gate,
                          Error *fault);

/* A file that cannot be judged does not stop the rest. Fails only if git does. With `since` it
 * compares with that commit in the place of HEAD, and asks what CI will: whether each finding is
 * approved, and not the bytes. */
bool commit_gate_judge(const Policy *policy, const char *since, CommitReport *report,
                       const void *context, CommitTally *tally, Error *error);

/* Added to the name of a hook that was there before ours, which runs it. */
#define COMMIT_HOOK_ASIDE ".before-cagecheck"

typedef struct {
    const char *path;
    bool exists, is_ours; /* as it was found */
    bool restored;        /* the earlier hook is back in its place */
} CommitHook;

/* `policy` is the value of --policy, or NULL. */
bool commit_gate_install(Arena *arena, const char *policy, CommitHook *hook, Error *error);

/* Leaves a hook that is not ours as it is. */
bool commit_gate_uninstall(Arena *arena, CommitHook *hook, Error *error);
