/* The Python that a commit of an agent's branch changes. */
#pragma once

#include "engine/change/changes.h"
#include "engine/workspace/workspace.h"

/* What `before` had is old, and so is what the default branch had where `after` parts from it.
 * `before` may be NULL. Free the result either way. */
bool branch_python_read(const GitCall *call, const Workspace *workspace, const Policy *policy,
                        const char *before, const char *after, Changes *changes, Error *error);
