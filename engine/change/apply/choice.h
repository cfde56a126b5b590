/* A part of a set of changes that can be applied by itself. */
#pragma once

#include "engine/change/changes.h"

/* For each change, whether it lies at or under one of these paths or is needed by one that does.
 * A relative path is from the working folder, or else from a root. NULL if one has no change. */
const bool *choice_make(const Changes *changes, const Strings *paths, Error *error);

/* For choosing one change at a time. It lives in the set's arena, and starts with all. */
typedef struct ChangeChoice ChangeChoice;
ChangeChoice *choice_open(const Changes *changes);

/* Taking a change takes those that it needs, and leaving it out leaves those that need it. Returns
 * how many that came to. */
size_t choice_set(ChangeChoice *choice, size_t index, bool is_chosen);
const bool *choice_chosen(const ChangeChoice *choice);

/* The changes that are not chosen, by their places in the set: "0-4 7-7". NULL stands for none. */
const char *choice_to_text(const Changes *changes, const bool *chosen);
const bool *choice_from_text(const Changes *changes, const char *left_out);
