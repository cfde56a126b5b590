/* What a commit of an agent's branch changes. */
#pragma once

#include "engine/change/changes.h"
#include "engine/workspace/workspace.h"

/* Fills an empty set, by its `git`. What `before` had is old, and so is what the default branch had
 * where `after` parts from it. `before` may be NULL. */
bool branch_changes(const Workspace *workspace, const char *before, const char *after,
                    Changes *changes, Error *error);
