/* Fills the slots with what a journal's goal needs, before any real file is touched. */
#pragma once

#include "engine/change/apply/journal.h"

/* For an apply: the new files, checked against their digests; and the way back of each old one that
 * cannot be renamed into the stage. For an undo: those again. The items then say what was made. It
 * stops early for a signal that waits. */
bool slots_fill(Journal *journal, Error *error);

/* An old item's likeness at another path. A folder's is empty, and open to its owner. */
bool slots_copy_old(const JournalItem *item, const char *from, const char *to);
