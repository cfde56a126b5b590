/* The supervisor's half of inside.h. It takes the agent's code as bytes, judges it by the
 * supervisor's policy, and records it under the agent's origin. Nothing here decides. */
#pragma once

#include "engine/workspace/workspace.h"

/* Answers one connection, in a process that does nothing afterwards: a check leaves it confined.
 * What the agent can be told is no failure. */
bool agent_checks_serve(int connection, const Workspace *workspace, const Policy *policy,
                        Error *error);
