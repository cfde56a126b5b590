/* Runs an agent in its branch's cage, under a supervisor. */
#pragma once

#include "app/agent/services.h"

typedef struct {
    const char *repo, *branch;
    Strings argv;
    const Policy *policy;
    ServeMcp *serve_mcp;
    void (*notify)(const char *words); /* for the user */
    Strings setup;                     /* shell commands, to run after the policy's */
} AgentStart;

/* This process stands in for the agent and ends as that does. Once the agent has been started, the
 * call returns in another process, the monitor, whose own exit status nobody sees. */
bool agent_start(Arena *arena, const AgentStart *request, uint64_t *refusals, Error *error);
