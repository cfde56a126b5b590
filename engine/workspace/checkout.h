/* The user's tools may lead to their checkout. Inside a cage they must lead to the agent's clone,
 * or its tests would test code that it has not changed. */
#pragma once

#include "engine/command/enclosure.h"
#include "engine/workspace/workspace.h"

/* Mends the enclosure's search paths, and gives it stand-ins for the files by which Python finds
 * an editable install. */
void checkout_lead_to_clone(Arena *arena, const Workspace *workspace, Enclosure *enclosure);
