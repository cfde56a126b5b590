/* What is kept for one branch of one repository between an agent's runs. The clone and the home are
 * the agent's, so hostile: nothing outside the cage runs git in them or follows their links. */
#pragma once

#include "engine/workspace/layout.h"

/* Finds or makes it. `repo` is any folder of the repository. The policy must outlive it. */
bool workspace_open(Arena *arena, const Policy *policy, const char *repo, const char *branch,
                    Workspace *workspace, Error *error);

/* One that must exist, as workspace_list gives it. */
bool workspace_find(Arena *arena, const Policy *policy, const char *repo, const char *branch,
                    Workspace *workspace, Error *error);

typedef VEC(Workspace) Workspaces;

/* Those of that repository, or with NULL of all, by repository and branch. They hold no lock, and
 * `upstream` is NULL. */
bool workspace_list(Arena *arena, const Policy *policy, const char *repo, Workspaces *all,
                    Error *error);

/* Whether anyone else has it open. */
bool workspace_is_used(const Workspace *workspace);

/* Keeps everyone else out until it is closed. Fails if it is in use. */
bool workspace_claim(Workspace *workspace, Error *error);

/* It must have been claimed. */
bool workspace_remove(const Workspace *workspace, Error *error);

void workspace_close(Workspace *workspace);
