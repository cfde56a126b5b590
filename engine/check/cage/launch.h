/* Makes a check's plan (files, environment, streams, limits), and starts the interpreter by it. */
#pragma once

#include "engine/check/cage/judges.h"

/* Sets the cage's sandbox and input. `output` gets the ends from which to read standard output and
 * standard error. `run` gets the layers and the self-test. */
bool launch_snippet(Cage *cage, int output[2], Run *run, Error *error);
