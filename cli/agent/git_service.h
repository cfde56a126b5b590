/* The far end of the clone's origin, in git's own protocol. */
#pragma once

#include "engine/workspace/workspace.h"

/* Serves one fetch or push. It fails only if something could not be recorded. */
bool agent_git_serve(int connection, const Workspace *workspace, const Policy *policy,
                     Error *error);

/* Waits a while for a push that is on its way upstream, so that an agent cannot keep it out of the
 * record and the Queue by ending at the right moment. */
void agent_git_settle(const Workspace *workspace);
