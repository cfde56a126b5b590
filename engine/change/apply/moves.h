/* The steps on the real folders, each on the journal's present side. Any of them may be cut short
 * and done again. */
#pragma once

#include "engine/change/apply/journal.h"

/* Lets their owner work in the folders that items enter or leave, until they are put in or cleared.
 */
void moves_open_folders(const Journal *journal);

/* Fails at the first that cannot be moved, or that is to go and has changed. */
bool moves_take_out(const Journal *journal, Error *error);

/* With their modes, groups and times. It does all that it can, and gives the first failure. */
bool moves_put_in(const Journal *journal, Error *error);

/* Drops what only the other side has, but for the way back, and the holds. */
bool moves_clear(const Journal *journal, Error *error);

/* Makes all that was done so far outlast a power cut. */
bool moves_sync(const Journal *journal, Error *error);
