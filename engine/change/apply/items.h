/* From a set of changes to a journal's items. */
#pragma once

#include "engine/change/apply/journal.h"

/* Adds the items of the `chosen` changes, or with NULL of all, and one for each folder that they
 * enter or leave. It looks at no file. */
void items_add(Journal *journal, const Changes *changes, const bool *chosen);

/* Those of one change alone. */
void items_add_one(Journal *journal, const Change *change, size_t index);

/* Gives each item that moves a slot to which it can be renamed. */
bool items_place_slots(Journal *journal, Error *error);
