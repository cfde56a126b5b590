/* Carrying out a rehearsal's changes, and taking them back. Each is recorded. */
#pragma once

#include "app/record.h"
#include "engine/change/changes.h"

/* DECIDE_REFUSED means that no file has changed, whatever the cause. `only` has the paths that it
 * is limited to, and may be NULL. `count` gets how many changes that came to. It waits for any
 * other apply or undo, and may fork. */
DecideResult apply_receipt(Db *db, Record *record, const Strings *only, size_t *count,
                           Error *error);

/* The same for just the changes that a ChangeChoice of its set has. With NULL, for all that
 * are approved. */
DecideResult apply_chosen(Db *db, Record *record, const bool *chosen, size_t *count, Error *error);

/* Of each change of its set, whether the last apply made it; NULL if that took all, or is unknown.
 */
const bool *apply_last_chosen(const Record *record, const Changes *changes);

DecideResult undo_receipt(Db *db, Record *record, size_t *count, Error *error);

/* For the start of any command: finishes or rolls back what was cut short, and erases what has
 * expired. It gives a sentence for each journal. With nothing to do it costs two system calls. */
Strings apply_catch_up(Arena *arena);
