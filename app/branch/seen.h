/* The files of a review that a person has marked as seen. A mark is on that very change, decides
 * nothing, and lies in the stage. */
#pragma once

#include "engine/change/changes.h"

/* One for each change, in the set's arena. */
bool *branch_seen_load(const char *id, const Changes *changes);
bool branch_seen_save(const char *id, const Changes *changes, const bool *seen, Error *error);

/* From a review to the next of its branch. */
void branch_seen_carry(const char *from, const char *to);
