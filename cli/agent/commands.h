/* The subcommands of `cagecheck agent`. */
#pragma once

#include "cli/command.h"

Status agent_start(const Args *args, Error *error);
Status agent_list(const Args *args, Error *error);
Status agent_diff(const Args *args, Error *error);
Status agent_remove(const Args *args, Error *error);
Status agent_log(const Args *args, Error *error);
