/* Runs a project's tests on the commit under review, as a rehearsal in a checkout of their own. */
#pragma once

#include "engine/git/git.h"
#include "engine/receipt/receipt.h"

/* Gives the receipt its run and its command, which with NULL is the project's own. A failure holds,
 * as does a wall that they met; a reach for a secret blocks. Fails if there is no command, or it
 * could not be run. */
bool branch_tests_run(const char *command, const GitCall *git, Receipt *receipt, Findings *findings,
                      Error *error);
