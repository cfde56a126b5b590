/* What waits for a person: each hold for which no decision stands, and each rehearsal with changes.
 * Besides by a decision, one leaves when
 *   - a newer version of its file, or the text that was made from it, is checked or rehearsed;
 *   - it was only unfinished, and its bytes are run again or its agent tries again;
 *   - it is the console's rehearsal, and that is made again;
 *   - its bytes pass, with the inputs that it had, if any; or
 *   - its file or its rehearsal's folder is gone, or the file no longer has what held it.
 * A branch waits even if it is BLOCKED, until it is reviewed again or merged by other hands.
 * Leaving decides nothing: what no approval covered is still not covered. */
#pragma once

#include "db/waiting.h"
#include "engine/check/check.h"

#define QUEUE_UNFINISHED_HEADING "Only errors, limits or missing input"

/* Whether a reviewed record belongs in the queue. */
bool queue_wants(const Record *record);

/* Both inside a writing transaction. The first is for a record that was just stored, and takes out
 * what it replaces; the second puts one in. */
bool queue_follow(Db *db, const Record *record, Error *error);
bool queue_enter(Db *db, const Record *record, Error *error);

/* For a change that goes through with no receipt: it replaces the tries at its file that were held.
 * `*db` is opened if it is NULL and exists. A failure only leaves them waiting. */
void queue_note_passed(Db **db, const CheckRequest *request);

/* Takes out the holds that have ended with their files. Call it before showing the queue, outside a
 * transaction. Returns whether it wrote; a failure only leaves them waiting. */
bool queue_tidy(Db *db);

/* What all versions of this file share, or NULL if it is none. A change that was stopped never
 * became its file, so those have a series of their own. */
const char *queue_file_series(Arena *arena, const Receipt *receipt, bool of_changes);

/* The same for the reviews of a branch, of which only the newest waits. */
const char *queue_branch_series(Arena *arena, const ReviewedBranch *branch);

/* "judgement", "unfinished"; NULL unless it waits. */
const char *queue_part_name(const Record *record);
