/* The workspace that a subcommand's BRANCH and --repo name. */
#pragma once

#include "cli/command.h"
#include "engine/workspace/workspace.h"

typedef Status WorkspaceUse(const Args *args, const Policy *policy, Workspace *workspace,
                            Error *error);

Status with_named_workspace(const Args *args, WorkspaceUse *use, Error *error);
