/* The sandbox's plan for a command or an agent. */
#pragma once

#include "engine/command/boundary.h"
#include "engine/sandbox/plan.h"
#include "engine/sandbox/scratch.h"

/* The scratch has no `temp` if none could be made. The caller removes the plan's decoy. */
bool run_make_plan(Arena *arena, const RunRequest *request, const RunBoundary *boundary,
                   const Scratch *scratch, Plan *plan, Error *error);

/* Only what an agent may read, write and reach. */
void run_plan_enclosure(Arena *arena, const Enclosure *enclosure, Plan *plan);

typedef VEC(int) Descriptors;

/* Those of this process that a command inherits. */
Descriptors run_inherited(Arena *arena);
