/* What `apply` and `undo` do with the receipt of a branch. Nothing is pushed, and no hook runs. */
#pragma once

#include "app/record.h"
#include "engine/change/apply/apply.h"

/* Merges the reviewed commit into the checked-out branch, or with `undoes` takes that merge back.
 * It refuses unless the merge makes just the changes that were reviewed. The caller holds
 * stage_lock, and has seen that the receipt stands approved, or applied. */
Crossing branch_merge(Db *db, const Record *record, bool undoes, Journal *journal,
                      ApplyRecorder recorder, Error *error);
