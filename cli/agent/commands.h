/* The subcommands of `cagecheck agent`. */
#pragma once

#include "cli/command.h"
#include "engine/workspace/workspace.h"

Status cmd_agent_list(const Args *args, Error *error);
Status cmd_agent_diff(const Args *args, Error *error);
Status cmd_agent_log(const Args *args, Error *error);
Status cmd_agent_review(const Args *args, Error *error);
Status cmd_agent_allow(const Args *args, Error *error);
Status cmd_agent_send(const Args *args, Error *error);
Status cmd_agent_inbox(const Args *args, Error *error);

const char *cmd_agent_repo(const Args *args);

/* The workspace that BRANCH and --repo name. */
bool cmd_agent_find(const Args *args, Workspace *workspace, Error *error);

/* False in an agent's cage, for a command that cannot be run there. */
bool cmd_agent_allows(const Args *args, Error *error);
