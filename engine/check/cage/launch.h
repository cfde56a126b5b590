/* Makes a check's plan (files, environment, streams, limits), and starts the interpreter by it. */
#pragma once

#include "engine/check/cage/judges.h"

bool launch_snippet(Cage *cage, Error *error);
