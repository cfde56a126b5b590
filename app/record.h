/* A receipt's way onto the record and back, with what stands decided about it. */
#pragma once

#include "app/release.h"

/* Stores record->receipt, fills in the rest, and queues a hold for which no decision stands at this
 * place, or a rehearsal that has changes. When it returns true, the receipt survives a crash or a
 * power cut. */
bool record_add(Db *db, Record *record, ApprovalPlace place, Error *error);

/* Records that a rehearsal's changes were applied or undone, and brings `record` up to date. `only`
 * has the paths that an apply was limited to, and may be NULL. */
bool record_application(Db *db, Record *record, ApplyState state, const Strings *only,
                        Error *error);

/* `id` may be any unique prefix. On failure there is nothing to free. */
bool record_load(Db *db, const char *id, Record *record, Error *error);

/* Brings what has been decided about its bytes up to date, and drops text that was erased. */
bool record_catch_up(Db *db, Record *record, Error *error);

/* What `check --json` and `show --json` print. The caller owns it. */
json_t *record_to_json(const Record *record);
