/* A part of a set of changes that can be applied by itself. */
#pragma once

#include "engine/change/changes.h"

/* For each change, whether it lies at or under one of these paths or is needed by one that does.
 * A relative path is from the working folder, or else from a root. NULL if one has no change. */
const bool *choice_make(const Changes *changes, const Strings *paths, Error *error);
