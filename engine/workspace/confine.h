/* A check that an agent asks for runs outside its cage, over files that the agent can change
 * meanwhile. So the checking process first gives up what the agent does not have. */
#pragma once

#include "engine/workspace/workspace.h"

/* For good: this process then opens only what the agent can read, and what a cage is built from.
 * It finds Python by the agent's PATH, as that was at the start. */
bool confine_to_agent(const Workspace *workspace, Error *error);
