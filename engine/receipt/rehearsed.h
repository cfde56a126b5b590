/* What the receipt of a rehearsal has besides that of a check. */
#pragma once

#include "engine/policy/grant.h"
#include "engine/receipt/reviewed.h"
#include "engine/receipt/traffic.h"

typedef enum {
    CHANGE_ADDED,
    CHANGE_CHANGED,
    CHANGE_REMOVED,
    CHANGE_RENAMED,
    CHANGE_MODE
} ChangeKind;

typedef enum {
    REHEARSED_PYTHON,
    REHEARSED_SHELL,
    REHEARSED_JAVASCRIPT,
    REHEARSED_DIFF, /* which has no run */
    REHEARSED_LANGUAGE_COUNT
} RehearsedLanguage;

typedef struct {
    const char *path; /* absolute */
    ChangeKind kind;
    const char *from; /* for a rename; else NULL */
    Strings details;  /* of a table or a repository, a line each */
    const char *risk; /* in a branch: why it comes first, or "generated"; else NULL */
} ListedChange;

/* One change, or a fold of many. */
typedef struct {
    const char *verb; /* this program's own word: "lost", "moved" */
    const char *text;
    uint64_t count;
    bool is_held; /* a finding is about it */
    Strings details;
    const char *excerpt; /* the first hunks of its diff; or NULL */
} SummaryRow;

/* A plot that the code showed. It is no change, and lasts as long as the stage. */
typedef struct {
    const char *path;
    const char *form; /* "640x480 PNG" */
} ShownPicture;

typedef struct {
    Strings folders;   /* absolute */
    const char *start; /* the working folder */
    RehearsedLanguage language;
    const char *file;     /* that the code was read from, absolute; or NULL */
    const char *manifest; /* the digest of the stage's; NULL if nothing is staged */

    VEC(ListedChange) changes;
    uint64_t changes_omitted;
    const char *totals;      /* "2 removed, 212 renamed" */
    VEC(SummaryRow) summary; /* the odd ones first. Each change counts in just one row */
    VEC(ShownPicture) pictures;

    GrantList grants;
    GrantList needed; /* the narrowest that would let it go further */
    Traffic traffic;

    const char *environment; /* the folder of its granted packages; or NULL */
    Strings installed;       /* all that is in it, as NAME==VERSION */
    const char *run_line;    /* the shell line that does the same for real; or NULL */

    ReviewedBranch *branch; /* of a diff that is a branch; else NULL */
} Rehearsed;

const char *change_kind_name(ChangeKind kind);
const char *rehearsed_language_name(RehearsedLanguage language);

/* Listed or not. */
uint64_t rehearsed_count(const Rehearsed *rehearsed);
