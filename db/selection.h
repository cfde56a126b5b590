/* The positions that meet a filter, in order, for the files of db/ alone. Each condition is a
 * cursor, and those leapfrog, so a page costs as the rarest does, however long the record. */
#pragma once

#include "db/filter.h"
#include "db/sql.h"

typedef struct {
    Query query;
    int64_t at;         /* 0 before the first step */
    int steps_per_seek; /* what it costs to start over somewhere else */
} Cursor;

typedef struct {
    Db *db;
    Arena arena;
    VEC(Cursor) cursors;
    bool rising;
    const char *since, *until; /* which the caller still has to hold each row to */
    const char *dated_by;      /* the state of the decision whose time counts; NULL for the row's */
    int64_t first, last;
} Selection;

/* Call both inside one transaction, and the second whatever the first returns. */
bool selection_open(Selection *selection, Db *db, const HistoryFilter *filter, Error *error);
bool selection_close(Selection *selection, Error *error);

/* For one that has no condition. Agents' attempts and events may far outnumber the other links. */
void selection_require_any(Selection *selection, bool with_files);

/* Moves on from `*position`, which is 0 at first. */
bool selection_next(Selection *selection, int64_t *position);
