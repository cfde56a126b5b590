/* Puts a diff into a private view of some folders, and says what it would change there. */
#pragma once

#include "engine/rehearsal/request.h"

/* As rehearsal_run, with the request's `text` as the diff, and with nothing run. It is all or
 * nothing: a path that may not be touched gives a finding and no changes, and it fails if any part
 * does not fit. */
bool rehearsal_patch(const RehearsalRequest *request, Findings *findings, RehearsalResult *result,
                     Error *error);
