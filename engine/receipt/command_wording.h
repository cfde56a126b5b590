/* The receipt of a whole command in words, for every front end. As in engine/receipt/wording.h,
 * results live in the arena and are untrusted text. */
#pragma once

#include "engine/receipt/receipt.h"

/* "7 calls refused", "nothing refused", "no witness" or "no walls". */
const char *run_wording_counts(Arena *arena, const CommandRun *command);

/* The same with room for a clause: "no witness could listen, so refusals were not seen". */
const char *run_wording_summary(Arena *arena, const CommandRun *command);

/* "exit 1", or the signal that ended it. */
const char *run_wording_ending(Arena *arena, int exit);

Recommendation run_wording_recommend(Arena *arena, const CommandRun *command);

/* "stay caged" or "may step down" */
const char *run_wording_advice(const Recommendation *recommendation);

/* In the order in which a whole receipt shows them. */
typedef enum {
    RUN_PART_OUTCOME,
    RUN_PART_RECOMMENDATION,
    RUN_PART_REFUSED,
    RUN_PART_GRANT,
    RUN_PART_NO_GRANT,
    RUN_PART_WITHHELD,
    RUN_PART_RUNS_LATER,
    RUN_PART_BOUNDARY,
    RUN_PART_SKIPPED,
    RUN_PART_WALLS,
    RUN_PART_COUNT
} RunPartId;

/* A heading and its lines. One with no lines is not shown. */
typedef struct {
    const char *title;
    Strings lines;
    bool verbatim; /* its lines are paths or shell words, to be shown with their spaces */
} RunPart;

/* A list in it names at most `most` items, and then says how many more there are. */
RunPart run_wording_part(Arena *arena, const Receipt *receipt, RunPartId id, size_t most);
