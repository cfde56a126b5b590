/* What an agent may read outside its own folders: the system, the user's tools, and what the policy
 * names. All else is closed, so a secret need not be recognised to be out of reach. */
#pragma once

#include "engine/policy/policy.h"

/* The first three are as enclosure.h has them. */
typedef struct {
    Strings readable, closed, secrets;
    const char *path;    /* the folders of PATH that it can use, each after a colon */
    Strings environment; /* NAME=VALUE that leads a tool to its files in the user's home */
} Toolchains;

/* `project` is closed, as the home is. `scratch` holds the temporary folders of all the user's
 * runs. */
bool toolchains_find(Arena *arena, const Policy *policy, const char *project, const char *scratch,
                     const Strings *argv, Toolchains *tools, Error *error);
