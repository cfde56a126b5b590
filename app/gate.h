/* Whether bytes stand approved, whichever receipt and file they came from. */
#pragma once

#include "app/check.h"

typedef enum {
    GATE_APPROVED,
    GATE_UNCHECKED,
    GATE_UNDECIDED,
    GATE_REJECTED,
    GATE_BLOCKED,
} GateState;

/* Its text is in the arena. */
typedef struct {
    GateState state;
    const char *sha256;
    const char *receipt; /* the id of the newest check of these bytes, or NULL */
    Verdict verdict;     /* of that check */
    Decision decision;   /* the one that stands */
    const char *lapse;   /* why an approval does not stand, as Record has it; or NULL */
} Gate;

/* For the bytes as a whole. An approval outlasts the erasure of its source. */
bool gate_judge(Db *db, Bytes bytes, ApprovalPlace place, Arena *arena, Gate *gate, Error *error);

/* For what a change brings in, as `record` has it from a scan. Unless that is clear, approved or
 * rejected, the record becomes that of a check, so that a hold reaches the queue. Its arena has the
 * gate. */
bool gate_judge_change(Db *db, const CheckRequest *request, ApprovalPlace place, Record *record,
                       Gate *gate, Error *error);

/* Why the file at `path` does or does not stand approved, with the way out. */
const char *gate_reason(Db *db, const Gate *gate, const char *path, Bytes bytes, Arena *arena);

/* "approved", "unchecked", "undecided", "rejected", "blocked" */
const char *gate_state_name(GateState state);
