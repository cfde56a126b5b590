/* Whether the real files are still what a journal takes them for. */
#pragma once

#include "engine/change/apply/journal.h"

/* Before it starts; it changes no file. The error names the paths. The items take on what may
 * differ without harm, such as a folder's time. */
bool conflicts_check(Journal *journal, Error *error);

/* Again for an item that only this side has, once it is in its slot and nobody can find it. */
bool conflicts_check_taken(const Journal *journal, JournalSide side, const JournalItem *item,
                           Error *error);
