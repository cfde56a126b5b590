/* Runs a snippet behind the walls, under the witness, and says what it did. */
#pragma once

#include "engine/check/cage/request.h"

/* The result lives in the findings' arena. Fails, with nothing run, if a wall cannot be built or
 * the interpreter does not start. Nothing that it started outlives it. */
bool cage_run(const CageRequest *request, Findings *findings, CageResult *result, Error *error);
