/* The findings and facts that follow from how a run ended. */
#pragma once

#include "engine/check/cage/state.h"
#include "engine/sandbox/launcher.h"

/* Call it once nothing is left inside, with the result's output already set. */
void outcome_judge(Cage *cage, SandboxEnd end, CageResult *result);

/* The last line of standard error, for a message. */
const char *outcome_last_words(Arena *arena, Bytes err);
/* One sentence on a run that failed with this exit, as a Run has it. */
const char *outcome_of_failure(Arena *arena, const Failure *failure, int status, Bytes err);
const char *outcome_of_missing_module(Arena *arena, const char *python, const char *version,
                                      const Source *source, const char *module);
