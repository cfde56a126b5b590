/* Makes a check's plan (files, environment, streams, limits), and starts the interpreter by it. */
#pragma once

#include "engine/check/cage/state.h"

/* Of the request it uses only the policy, the interpreter and the project. Once Python is up, it
 * reports that it is ready, and waits for launch_snippet. */
bool launch_python(Cage *cage, Error *error);
/* Puts the code and its inputs in the working folder, which then shows the project too. */
bool launch_fill(Cage *cage, Error *error);
bool launch_snippet(Cage *cage, Error *error);

/* Whether a plan that is made now, for the cage's request, opens the very files that its own does.
 */
bool launch_is_current(Cage *cage);
