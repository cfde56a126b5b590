/* Which findings a change brings in. Two findings are the same if they have one rule and one known
 * target; where the target is not wholly known, their statements must also say the same. Each old
 * finding excuses one, in its own file or, if it left that, in another. */
#pragma once

#include "engine/git/objects.h"
#include "engine/receipt/receipt.h"

/* The third is of the other parent of a merge. */
typedef enum { VERSION_AFTER, VERSION_BEFORE, VERSION_MERGED, VERSION_COUNT } VersionKind;

/* A version's data is NULL where there is none. One that cannot be scanned has no findings. */
typedef struct {
    const char *name;
    const char *place; /* as CheckRequest.project_file, and the same as the request's */
    Bytes of[VERSION_COUNT];
    const void *file; /* for `read`; or NULL */
} FileVersions;

typedef struct FileFindings FileFindings;

/* Set `arena`, `policy` and any of the next four, and leave the rest zero. */
typedef struct {
    Arena *arena;
    const Policy *policy;
    Findings *check; /* in which the files would run, as modules; or NULL */
    size_t workers;  /* processes that may scan side by side, where there is no `check` */
    /* Gives a version that was not given, once it is needed, in whichever process scans it. Returns
     * false for one that is there and cannot be read. */
    bool (*read)(ObjectReader *objects, Arena *arena, const void *file, VersionKind kind,
                 Bytes *bytes);
    ObjectReader *objects;
    VEC(FileFindings *) files; /* in the order in which they were added */
    VEC(FileVersions) put_off;
    Map left;     /* old findings that their own file no longer has, counted */
    bool settled; /* those have been handed to other files */
} NewFindings;

typedef struct {
    Finding finding; /* without its action and policy line */
    const char *key; /* a digest, which two findings share if they are the same */
} KeyedFinding;

typedef VEC(KeyedFinding) KeyedFindings;

/* Those of the new version, for a caller that compares it with one of which it kept only keys. */
KeyedFindings new_findings_keyed(Arena *arena, const Policy *policy, const FileVersions *versions);

/* Their texts must outlast it. */
void new_findings_add(NewFindings *new_findings, const FileVersions *versions, size_t count);

/* Whether an old finding has left its file, and so could excuse one in another. */
bool new_findings_has_left(NewFindings *new_findings);

/* Whether the file's new version was scanned, and had every finding before. */
bool new_findings_is_all_old(const FileFindings *file);

/* The findings of the file's new version that are not new, for CheckRequest.existing. Add first all
 * the files between which code may have moved. */
const FindingList *new_findings_existing(NewFindings *new_findings, const FileFindings *file);

/* Adds the other findings to `check`, as those of their files. */
void new_findings_report(NewFindings *new_findings);
