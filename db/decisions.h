/* What has been decided about bytes, as it was recorded.
 * app/approval.h says what follows from it. Each `sha256` is as record_binding gives it. Call these
 * inside a transaction. */
#pragma once

#include "db/chain.h"
#include "db/record.h"

typedef VEC(Decision) Decisions;

/* From now on this process reads a note only if it was written on a receipt of this origin, which
 * is not copied. For one that answers a caged agent, to whom no other was addressed. */
void decisions_keep_notes_for(const char *origin);

/* Sets `decision`, `earlier`, `dismissed`, `released`, `applied`, `queued` and the two blocks. A
 * record that is not stored counts as the newest. */
bool decisions_read(Db *db, Record *record, Error *error);

/* Appends, newest first and up to a bound, the approvals since the bytes were last rejected or
 * blocked, or the rejections since they were last approved or one was withdrawn. */
bool decisions_in_force(Db *db, const char *sha256, DecisionState state, Arena *arena,
                        Decisions *decisions, Error *error);

/* Appends the checks of these bytes that are in the queue or were dismissed, and the newest that
 * held them. */
bool decisions_list_held(Db *db, const char *sha256, Arena *arena, Positions *positions,
                         Error *error);

/* For the lists: gives the state to each receipt of these bytes that is not in the queue. */
bool decisions_mark(Db *db, const char *sha256, DecisionState state, Error *error);
bool decisions_mark_one(Db *db, int64_t position, DecisionState state, Error *error);

/* Files the newest link, which is a decision, under this key. */
bool decisions_file_newest(Db *db, const char *key, Error *error);

typedef struct {
    Decision decision;
    bool has_ended; /* its bytes were rejected or blocked since */
} FiledDecision;

typedef VEC(FiledDecision) FiledDecisions;

/* Appends the newest of those whose key starts so, newest first. */
bool decisions_list_filed(Db *db, const char *key, size_t most, Arena *arena,
                          FiledDecisions *decisions, Error *error);
