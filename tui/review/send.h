/* Sends the review back to whoever wrote the code: to its caged agent, or else to the clipboard. */
#pragma once

#include "tui/review/review.h"

/* For a Handler. The first says whether it is an agent's work. */
bool send_is_likely(void *state);
void send_ask(Console *console, void *state);
