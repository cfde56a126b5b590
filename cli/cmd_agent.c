#include "cli/agent/commands.h"

// clang-format off
#define OPTION_REPO {"repo", "DIR", "the repository (default: the one that you are in)", \
                     .kind = VALUE_FOLDER}
// clang-format on
#define ONE_BRANCH .operands = "BRANCH", .least = 1, .most = 1, .kind = VALUE_BRANCH

static const Command subcommands[] = {
    {
        .name = "agent start",
        .summary = "Run an agent in the branch's private clone and home",
        .details = "Both are kept for its next run. Exits as the command did. For instance: "
                   "`cagecheck agent start fix-login -- claude`.",
        ONE_BRANCH,
        .passes_on = true,
        .passed_kind = VALUE_COMMAND,
        .options = OPTIONS(OPTION_REPO, OPTION_POLICY),
        .run = agent_start,
    },
    {
        .name = "agent list",
        .summary = "List the branches that have a cage",
        .options = OPTIONS({"repo", "DIR", "only this repository's", .kind = VALUE_FOLDER},
                           OPTION_POLICY, OPTION_JSON),
        .run = agent_list,
    },
    {
        .name = "agent diff",
        .summary = "Show what a branch changes",
        ONE_BRANCH,
        .options = OPTIONS(OPTION_REPO, OPTION_POLICY),
        .run = agent_diff,
    },
    {
        .name = "agent log",
        .summary = "Show what agents did and were refused",
        .operands = "[BRANCH]",
        .most = 1,
        .kind = VALUE_BRANCH,
        .options = OPTIONS(OPTION_REPO, OPTION_JSON),
        .run = agent_log,
    },
    {
        .name = "agent remove",
        .summary = "Delete a branch's clone and home",
        ONE_BRANCH,
        .options = OPTIONS(OPTION_REPO, OPTION_POLICY,
                           {"force", NULL, "remove unpushed work and files outside git too"}),
        .run = agent_remove,
    },
    {0},
};

const Command cmd_agent = {
    .name = "agent",
    .summary = "Cage a coding agent on one branch, with no secret in its reach",
    .details = "It can push only that branch, and reach only the hosts in the policy's [egress] "
               "section. See cagecheck-agent(1).",
    .subcommands = subcommands,
};
