/* What is kept for one branch of one repository between an agent's runs. The clone and the home are
 * the agent's, and so are hostile: nothing outside the cage runs git in them or follows their links.
 */
#pragma once

#include "engine/policy/policy.h"

/* Paths are absolute, with links resolved. */
typedef struct {
    const char *branch;
    const char *repo;     /* the user's repository */
    const char *upstream; /* where pushes end: the URL of that one's origin, or else itself */
    const char *default_branch;
    const char *folder; /* holds the next three, and is closed to every agent */
    const char *clone, *home;
    const char *origin; /* the supervisor's bare repository */
    int lock;           /* held, so that it is not removed while in use */
} Workspace;

/* Finds the workspace, or makes it. `repo` is any folder of the repository. */
bool workspace_open(Arena *arena, const Policy *policy, const char *repo, const char *branch,
                    Workspace *workspace, Error *error);

void workspace_close(Workspace *workspace);
