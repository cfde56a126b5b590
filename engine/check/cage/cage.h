/* Runs a snippet behind the walls, under the witness, and says what it did. A cage starts Python,
 * and then gives it the code. It may pause between the two, and serves once. */
#pragma once

#include "engine/check/cage/request.h"

/* The result lives in the findings' arena. Fails, with nothing run, if a wall cannot be built or
 * the interpreter does not start. Nothing that it started outlives it. It takes the cage that was
 * started ahead, unless a new one would differ in anything. */
bool cage_run(const CageRequest *request, Findings *findings, CageResult *result, Error *error);

/* Starts a cage ahead, for this process's next cage_run. The request needs no source, and must last
 * until then. Gives a descriptor that is readable if the cage dies, or -1 if none waits. While one
 * does, the process is as after job_defer_stop. */
int cage_start_ahead(const CageRequest *expected);
void cage_discard_ahead(void);
