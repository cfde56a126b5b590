/* A rehearsal's plan and its view. */
#pragma once

#include "engine/rehearsal/state.h"

/* Fills in all but the plan's streams. The decoy is made, for the caller to remove. */
bool rehearsal_plan(Rehearsal *rehearsal, Error *error);
