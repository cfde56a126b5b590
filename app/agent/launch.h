/* Starts an agent for a front end that keeps its own terminal. It runs `cagecheck agent start` with
 * this process's variables, and the agent outlasts this process. */
#pragma once

#include "engine/workspace/workspace.h"

typedef enum {
    LAUNCH_IN_BACKGROUND, /* with no input; its output goes to a file */
    LAUNCH_IN_TMUX,       /* in a new window of the tmux that this process is in */
} LaunchPlace;

typedef struct {
    const Policy *policy;
    const char *repo, *branch;
    Strings argv;
    LaunchPlace place;
} AgentLaunch;

bool agent_launch_has_tmux(void);

/* Makes the clone first, which may be slow. No database may be open. */
bool agent_launch(const AgentLaunch *request, Error *error);

/* The masked end of what it last printed in the background; NULL if it never ran so. */
const char *agent_launch_output(Arena *arena, const Workspace *workspace);
