/* What the supervisor serves to an agent, besides the proxy. Each answers one connection, in a
 * process that does nothing afterwards. What the agent can be told is no failure. */
#pragma once

#include "app/root.h"
#include "engine/workspace/workspace.h"

/* The front end's MCP server, on standard input and output. It returns when its client ends. */
typedef void ServeMcp(const Workspace *workspace, Root root, const char *origin);

typedef struct {
    const Workspace *workspace;
    ServeMcp *serve_mcp;
} Supervised;

/* The supervisor's half of inside.h. It takes the agent's code as bytes, judges it by the
 * supervisor's policy, and records it under the agent's origin. A check leaves it confined. */
bool checks_service(int connection, const Supervised *agent, Error *error);

/* One fetch or push, at the far end of the clone's origin, in git's own protocol. */
bool git_service(int connection, const Supervised *agent, Error *error);

/* Waits a while for a push that is on its way upstream, so that an agent cannot keep it out of the
 * record and the Queue by ending at the right moment. */
void git_service_settle(const Workspace *workspace);
