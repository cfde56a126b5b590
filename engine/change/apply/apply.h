/* Applies a staged set of changes to the real folders, and undoes that: all of it or none, whatever
 * happens meanwhile. It runs nothing. The caller holds stage_lock. */
#pragma once

#include "engine/change/apply/journal.h"

typedef enum {
    CROSSING_DONE,
    CROSSING_REFUSED,    /* the folders are as they were */
    CROSSING_UNFINISHED, /* the journal stays, for apply_recover */
} Crossing;

/* Is called once the journal's side is whole and synced, and may be called again for the same one.
 * If it fails at the goal, the crossing is rolled back. */
typedef struct {
    bool (*record)(void *context, const Journal *journal, Error *error);
    void *context;
} ApplyRecorder;

/* Each takes a journal with only its arena, id and database; for an apply, with `only` too. The
 * first comes before the second, whose `chosen` is as for items_add. */
bool apply_may_start(Journal *journal, Error *error);
Crossing apply_changes(Journal *journal, const Changes *changes, const bool *chosen,
                       ApplyRecorder recorder, Error *error);
Crossing apply_undo(Journal *journal, ApplyRecorder recorder, Error *error);

/* Finishes an unfinished one, or rolls it back. */
Crossing apply_recover(Journal *journal, ApplyRecorder recorder, Error *error);
