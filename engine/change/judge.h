/* The one judge of changes: what their code brings in that was not there before. The files of a set
 * are compared together, so that code may move between them. Nothing runs, or is recorded. */
#pragma once

#include "engine/change/changes.h"
#include "engine/check/check.h"

typedef enum {
    JUDGED_CLEAR,    /* it brings no finding in */
    JUDGED_TO_SCAN,  /* it may, and judged_scan tells */
    JUDGED_LEFT_OUT, /* it need not be judged, and `why` is a sentence that says so */
    JUDGED_UNREAD,   /* it cannot be, and `why` is the cause */
} JudgedState;

typedef struct {
    JudgedState state;
    const char *why;
    CheckRequest request; /* the file as it will be, with the findings that are not new */
    const Changes *changes;
} JudgedFile;

typedef VEC(JudgedFile) JudgedFiles;

/* Gives the files that are code afterwards, in the set's order and in its arena. `origin` is as in
 * a receipt. A clear one that lies in git may have no input in its request. */
JudgedFiles changes_judge(const Changes *changes, const Policy *policy, const char *origin);

/* The same for one change by itself, whose contents are in memory. What is not code is clear. */
JudgedFile change_judge(Arena *arena, Change change, const Policy *policy, const char *origin);

/* A scan's receipt that has only the new findings. On failure there is nothing to free. */
bool judged_scan(const JudgedFile *file, Receipt *receipt, Error *error);
