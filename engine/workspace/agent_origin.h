/* How the record names an agent: "agent BRANCH in REPOSITORY". A branch has no space in it. */
#pragma once

#include "engine/workspace/workspace.h"

#define AGENT_ORIGIN "agent"

typedef struct {
    const char *branch, *repo;
} AgentName;

/* For its receipts and its events. It is masked. */
const char *agent_origin(Arena *arena, const Workspace *workspace);

/* False for an origin that is no agent's. */
bool agent_origin_read(Arena *arena, const char *origin, AgentName *name);
