/* Signing a repository's approvals into its files, as `cagecheck share` does. */
#pragma once

#include "tui/console.h"

/* After a decision: words to end its notice with, if it is one that can be shared, or else "". */
const char *share_offer(Arena *arena, const Record *record);

/* Shows what would be signed, and asks for the key. It is for the repository that was last offered,
 * or else that of the working folder. */
void share_ask(Console *console, void *state);
