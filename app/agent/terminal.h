/* Gives an agent a pseudo-terminal of its own. Whoever holds the user's terminal can read from it
 * at any time, also what is typed to the shell after Ctrl-Z, so only a relay outside holds that. */
#pragma once

#include "engine/base/error.h"

/* If this process has a terminal, returns in a descendant that has the new one in its place. This
 * process then relays keys, output, size and signals, and stops and ends as that one does. */
bool agent_terminal_open(Error *error);
