/* Holds that only say that the code did not get to its end: an error, a limit or missing input.
 * They call for a mend and another run, where any other hold calls for judgement. */
#pragma once

#include "engine/finding/finding.h"

#define UNFINISHED_RULES                                                                           \
    "syntax_error run_error missing_module needs_input time_limit memory_limit file_limit "        \
    "output_limit process_limit"

bool unfinished_rule(const char *id);

/* Whether something holds or blocks, and all that does is of those rules. */
bool unfinished_only(const FindingList *findings);
