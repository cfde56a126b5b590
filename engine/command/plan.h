/* The sandbox's plan for a command or an agent. */
#pragma once

#include "engine/command/boundary.h"
#include "engine/sandbox/plan.h"

/* `temp` is the command's own TMPDIR, or NULL. The caller removes the plan's decoy. */
bool run_make_plan(Arena *arena, const RunRequest *request, const RunBoundary *boundary,
                   const char *temp, Plan *plan, Error *error);

/* Only what an agent may read, write and reach. */
void run_plan_enclosure(Arena *arena, const Enclosure *enclosure, Plan *plan);

typedef VEC(int) Descriptors;

/* Those of this process that a command inherits. */
Descriptors run_inherited(Arena *arena);
