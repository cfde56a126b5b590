/* A command's own /tmp. What is in the real one stays what it is. A new name there is made in a
 * private folder instead, and later calls about it are aimed there. No wall rests on this. */
#pragma once

#include "engine/sandbox/call.h"
#include "engine/sandbox/scratch.h"

/* Gives the plan its own /tmp and shared memory in the scratch, where those are not open to it. */
bool own_tmp_plan(Arena *arena, const Scratch *scratch, Plan *plan, Error *error);

/* The same, in a second scratch, for a command that may write the first. Remove it afterwards. */
void own_tmp_plan_apart(Arena *arena, Scratch *apart, Plan *plan);

/* An observer's `aim`. */
void own_tmp_aim(Call *call);

/* Any file that it left there may be its result, and with `in_temp` any in its TMPDIR. If there is
 * one, moves them out of the scratch, and gives where the first `most` of its names now are. */
Strings own_tmp_keep(Arena *arena, const Scratch *scratch, bool in_temp, size_t most);
