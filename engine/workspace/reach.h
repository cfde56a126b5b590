/* What an agent may read outside its own folders: the system, the user's tools, and what the policy
 * names. All else is closed, so a secret need not be recognised to be out of reach. */
#pragma once

#include "engine/workspace/workspace.h"

/* The first three are as enclosure.h has them. */
typedef struct {
    Strings readable, closed, secrets;
    const char *path;    /* the folders of PATH that it can use, each after a colon */
    Strings environment; /* NAME=VALUE that leads a tool to its files in the user's home */
} Reach;

/* `scratch` holds the temporary folders of all the user's runs. */
bool reach_find(Arena *arena, const Policy *policy, const Workspace *workspace, const char *scratch,
                const Strings *argv, Reach *reach, Error *error);
