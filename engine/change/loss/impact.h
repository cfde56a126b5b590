/* What each change of a set does to the data that was there. It is worked out once, for the verdict
 * and for the review. Texts from files are raw: they are not masked. */
#pragma once

#include "engine/base/vec.h"

enum { IMPACT_SAMPLES = 5, IMPACT_COMMITS = 20 };

typedef struct {
    const char *name; /* in a database; NULL for a file that is one table */
    const char *old_name;
    /* A side on which there is no such table has no columns. A header is no row. */
    Strings columns_before, columns_after;
    uint64_t rows_before, rows_after;
    /* Rows are matched by a column that tells them apart, or else by all their values. In a very
     * large table they are only counted. */
    uint64_t added, changed, lost;
    Strings sample; /* the first lost rows; or if none is lost, changed ones, before and after */
} TableImpact;

typedef VEC(TableImpact) TableImpacts;

typedef struct {
    const char *name;           /* HEAD, refs/heads/main, stash@{1} */
    const char *before, *after; /* a commit's short id, or NULL */
} RefImpact;

typedef struct {
    uint64_t count;
    Strings newest; /* each a short id and a subject */
} Commits;

typedef struct {
    const char *path;    /* of its .git, absolute */
    VEC(RefImpact) refs; /* those that differ */
    Commits added, lost;
    const char *loss; /* as in an Impact */
    int line;         /* of the code that first moved a ref, or 0 */
} RepositoryImpact;

typedef enum {
    FORM_UNREAD, /* no regular file, a secret, a cache, or only renamed or given a mode */
    FORM_TEXT,
    FORM_TABLE, /* CSV, TSV or JSON Lines, which are text too */
    FORM_DATABASE,
    FORM_BYTES,
    FORM_JOURNAL,    /* a journal or WAL, and part of another change, which has the tables */
    FORM_REPOSITORY, /* it lies in a .git, and is part of that repository's commits */
} ImpactForm;

/* Why a change of a branch is to be read first, from least to most. The last two have findings. */
typedef enum {
    RISK_NONE,
    RISK_LINK,
    RISK_MODE,
    RISK_BINARY,
    RISK_TESTS,
    RISK_DEPENDENCY,
    RISK_RUNS_LATER,
    RISK_FINDING
} Risk;

typedef struct {
    ImpactForm form;
    Risk risk;         /* which `acts` words */
    bool is_generated; /* a lock file, or one that a program wrote, and with no risk */
    bool is_cache;
    bool was_in_git; /* it is code or no text, whose new bytes its repository had before */
    /* NULL unless it is `data_loss`. Else what is lost, with counts, as words that follow the
     * file's name: "loses 116 of 200 rows", "is overwritten by b.pdf (1 MB)". */
    const char *loss;
    uint64_t lost;          /* how much: in bytes, words or rows */
    const char *kept;       /* why what it drops is no loss: "git can restore it"; or NULL */
    const char *acts;       /* why it is `runs_later`, or a secret's new name, in such words */
    TableImpacts tables;    /* of a database, those that differ */
    const char *schemas[2]; /* of a database: its statements before and after */
} Impact;

typedef struct {
    Impact *of;                         /* one for each change, in the set's order */
    VEC(RepositoryImpact) repositories; /* each whose .git the set changes */
} Impacts;
