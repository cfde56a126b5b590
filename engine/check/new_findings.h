/* Which findings a change brings in. Two findings are the same if they have one rule and one known
 * target; where the target is not wholly known, their statements must also say the same. Each old
 * finding excuses one, in its own file or, if it left that, in another. */
#pragma once

#include "engine/receipt/receipt.h"

#define AUTO_NEW_FINDINGS CLEANUP(new_findings_free)

/* A version's data is NULL where there is none. One that cannot be scanned has no findings. */
typedef struct {
    const char *name;
    Bytes before, after;
    Bytes merged;      /* the other parent of a merge */
    const char *place; /* as CheckRequest.project_file, and the same as the request's */
} Change;

/* Set `policy` and any `check`, and leave the rest zero. */
typedef struct {
    const Policy *policy;
    Findings *check; /* in which the files would run, as modules; or NULL */
    Arena arena;
    Map files;
    VEC(struct ChangedFile *) in_order;
    VEC(Change) put_off;
    Map left;     /* old findings that their own file no longer has, counted */
    bool settled; /* those have been handed to other files */
} NewFindings;

/* Borrows nothing. */
void new_findings_add(NewFindings *new_findings, const Change *change);

/* Whether an old finding has left its file, and so could excuse one in another. */
bool new_findings_has_left(NewFindings *new_findings);

/* Whether the file's new version was scanned, and had every finding before. */
bool new_findings_is_all_old(const NewFindings *new_findings, const char *name);

/* The findings of the file's new version that are not new, for CheckRequest.existing; NULL if it
 * was never added. Add first all the files between which code may have moved. */
const FindingList *new_findings_existing(NewFindings *new_findings, const char *name);

/* Adds its other findings to `check`, as those of that file. */
void new_findings_report(NewFindings *new_findings, const char *name);

void new_findings_free(NewFindings *new_findings);
