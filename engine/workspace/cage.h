/* The cage of one run of an agent: its enclosure, and the folders that last as long. */
#pragma once

#include "engine/command/enclosure.h"
#include "engine/sandbox/scratch.h"
#include "engine/workspace/workspace.h"

typedef struct {
    Scratch scratch;     /* `work` is for what the agent reads and cannot change */
    const char *program; /* this one */
    Enclosure enclosure;
} AgentCage;

/* Makes the folders. Remove its scratch either way. */
bool agent_cage_open(Arena *arena, const Workspace *workspace, AgentCage *cage, Error *error);

/* Fills in the enclosure, but for its callbacks, in the process that will call run_command.
 * `given` is NAME=VALUE from the proxy. */
bool agent_cage_plan(Arena *arena, const Workspace *workspace, const Strings *argv,
                     const Strings *given, AgentCage *cage, Error *error);

/* Runs a program in the clone, where it can read what the agent can, change nothing, and reach no
 * network. Collects up to 256 MB of its standard output, for up to a minute. The caller must
 * hold no open database. */
bool agent_cage_ask(const Workspace *workspace, Strings argv, Buf *out, int *exit, Error *error);
