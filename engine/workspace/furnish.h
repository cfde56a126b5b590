/* Gives an agent's home the user's settings, instructions and git ignore file, without their
 * secrets, and a sign-in made of placeholders. */
#pragma once

#include "engine/policy/known_agents.h"
#include "engine/workspace/workspace.h"

typedef struct {
    Strings variables; /* NAME=VALUE for the agent */
    Strings notes;     /* for the user */
} Furnished;

/* For that agent, or with NULL for each whose hosts the policy allows. An API key that the user
 * keeps in an agent's own files joins this process's variables, so call it before the proxy starts.
 */
bool furnish_home(Arena *arena, const Workspace *workspace, const KnownAgent *named,
                  Furnished *result, Error *error);
