/* Makes anew what follows from the chain and its texts, for the files of db/ alone. Call these
 * inside a writing transaction. */
#pragma once

#include "db/handle.h"

/* All that format 2 has more than format 1: facts, their tags, and notes in the search. */
bool reindex_format_1(Db *db, Error *error);

/* After erasures, so that nothing is left of what was erased. */
bool reindex_erased(Db *db, Error *error);
