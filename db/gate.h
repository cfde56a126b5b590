/* Whether bytes stand approved, whichever receipt and file they came from. */
#pragma once

#include "db/record.h"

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
    /* The approval is of a commit's change, which excused older findings. That is GATE_UNDECIDED.
     */
    bool change_only;
    const char *lapse; /* why an approval does not stand, as Record has it; or NULL */
} Gate;

/* An approval of the whole outlasts the erasure of its source. */
bool gate_judge(Db *db, Bytes bytes, Arena *arena, Gate *gate, Error *error);

/* The same for bytes that lie at `path`, whose modules must be the approved ones there too. */
bool gate_judge_file(Db *db, const char *path, Bytes bytes, Arena *arena, Gate *gate, Error *error);

/* "approved", "unchecked", "undecided", "rejected", "blocked" */
const char *gate_state_name(GateState state);
