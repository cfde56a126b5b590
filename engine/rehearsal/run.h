/* Runs a program against a private view of some folders, and says what it would change there. */
#pragma once

#include "engine/rehearsal/request.h"

/* The result lives in the findings' arena, and its changes' new bytes in the request's store. It
 * fails, with nothing run, if a wall cannot be built; and also once job_must_stop says so. Nothing
 * that it started outlives it. This process must have no other thread. */
bool rehearsal_run(const RehearsalRequest *request, Findings *findings, RehearsalResult *result,
                   Error *error);
