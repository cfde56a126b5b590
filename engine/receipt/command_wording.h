/* The receipt of a whole command in words, for every front end. As in engine/receipt/wording.h,
 * results live in the arena and are untrusted text. */
#pragma once

#include "engine/receipt/command_run.h"
#include "engine/receipt/section.h"

/* "7 calls refused", "nothing refused", "no witness" or "no walls". */
const char *command_wording_counts(Arena *arena, const CommandRun *command);

/* "exit 1", or the signal that ended it. */
const char *command_wording_ending(Arena *arena, int exit);

Recommendation command_wording_recommend(Arena *arena, const CommandRun *command);

/* "stay caged" or "may step down" */
const char *command_wording_advice(const Recommendation *recommendation);

/* In the order in which a whole receipt shows them. */
typedef enum {
    COMMAND_PART_OUTCOME,
    COMMAND_PART_RECOMMENDATION,
    COMMAND_PART_REFUSED,
    COMMAND_PART_GRANT,
    COMMAND_PART_NO_GRANT,
    COMMAND_PART_FAILURES,
    COMMAND_PART_WITHHELD,
    COMMAND_PART_RUNS_LATER,
    COMMAND_PART_KEPT,
    COMMAND_PART_BOUNDARY,
    COMMAND_PART_SKIPPED,
    COMMAND_PART_WALLS,
    COMMAND_PART_COUNT
} CommandPart;

/* It may have no lines. A list names up to `most` items, and then counts the rest. */
Section command_wording_part(Arena *arena, const CommandRun *command, CommandPart part,
                             size_t most);
