/* An approval of code that was checked in its project is of the modules that it imports too. It
 * stands only while they are what that check saw. */
#pragma once

#include "db/decision.h"

/* Takes an approval that does not stand out of the record, and sets `lapse` and `changed_module`.
 */
bool project_approval_review(Db *db, Record *record, Error *error);

/* Why the approval does not stand for a copy of its bytes at `path`, among that place's own
 * modules. `*lapse` is NULL if it does. */
bool project_approval_at(Db *db, const Decision *approval, const char *path, Arena *arena,
                         const char **lapse, Error *error);

/* For a record with a `changed_module`. */
const Refusal *project_approval_refusal(void);
