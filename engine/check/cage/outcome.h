/* The findings and facts that follow from how a run ended. */
#pragma once

#include "engine/check/cage/state.h"
#include "engine/sandbox/launcher.h"

/* Call it once nothing is left inside, with the result's output already set. */
void outcome_judge(Cage *cage, SandboxEnd end, CageResult *result);

/* The last line of standard error, for a message. */
const char *outcome_last_words(Arena *arena, Bytes err);
