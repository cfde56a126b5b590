/* Carrying out a rehearsal's changes, and taking them back. Each is recorded. */
#pragma once

#include "app/record.h"

/* DECIDE_REFUSED means that no file has changed, whatever the cause. `only` has the paths that it
 * is limited to, and may be NULL. `count` gets how many changes that came to. It waits for any
 * other apply or undo, and may fork. */
DecideResult apply_receipt(Db *db, Record *record, const Strings *only, size_t *count,
                           Error *error);
DecideResult undo_receipt(Db *db, Record *record, size_t *count, Error *error);

/* For the start of any command: finishes or rolls back what was cut short, and erases what has
 * expired. It gives a sentence for each journal. With nothing to do it costs two system calls. */
Strings apply_catch_up(Arena *arena);
