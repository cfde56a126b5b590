/* The one judge of changes: what their code brings in that was not there before. The files of a set
 * are compared together, so that code may move between them. Nothing runs, or is recorded. */
#pragma once

#include "engine/change/changes.h"
#include "engine/change/loss/impact.h"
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

/* The whole judgement of a set that is to be applied, or of any part of one, while the real files
 * are as it saw them: lost data, what acts later, a secret's new name, and what its code brings in.
 * `folders` are all that were rehearsed. The impacts are in the set's arena. What cannot be read is
 * held. It forks, so this process must have no other thread. */
Impacts changes_judge_impacts(Changes *changes, const Strings *folders, Findings *findings);

/* Just what its code brings in, for a set whose sides are in git or in memory. Each of `impacts`
 * that it concerns is told. */
void changes_judge_code(const Changes *changes, Findings *findings, Impact *impacts);

/* Fails, and names the file, if `part` would lose something that the whole set does not, or did
 * not when it was judged. */
bool changes_judge_part(const Changes *whole, const Changes *part, const Strings *folders,
                        const Policy *policy, Error *error);

/* A scan's receipt that has only the new findings. On failure there is nothing to free. */
bool judged_scan(const JudgedFile *file, Receipt *receipt, Error *error);
