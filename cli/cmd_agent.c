#include "cli/agent/commands.h"
#include "engine/base/text.h"

#include <string.h>

#define SEE_HELP "; see `cagecheck agent --help`"

/* `options` has each of its options between spaces. */
static const struct {
    const char *name, *options;
    Status (*run)(const Args *args, Error *error);
} subcommands[] = {
    {"start", " repo policy ", agent_start}, {"list", " repo policy json ", agent_list},
    {"diff", " repo policy ", agent_diff},   {"remove", " repo policy force ", agent_remove},
    {"log", " repo json ", agent_log},
};

static bool check_usage(const Args *args, size_t at, Error *error)
{
    const char *name = subcommands[at].name;
    VEC_EACH (given, &args->options)
        if (!strstr(subcommands[at].options,
                    arena_printf(args->arena, " %s ", given->option->name)))
            return error_set(error, "agent %s takes no --%s" SEE_HELP, name, given->option->name);
    return !args->passed_on.len || subcommands[at].run == agent_start ||
           error_set(error, "agent %s takes no COMMAND" SEE_HELP, name);
}

static Status run(const Args *args, Error *error)
{
    for (size_t at = 0; at < ARRAY_LEN(subcommands); at++)
        if (text_equal(args->operands.items[0], subcommands[at].name))
            return check_usage(args, at, error) ? subcommands[at].run(args, error) : STATUS_FAILED;
    error_set(error, "agent cannot '%s'" SEE_HELP, args->operands.items[0]);
    return STATUS_FAILED;
}

const Command cmd_agent = {
    .name = "agent",
    .summary = "Cage a coding agent on one branch, with no secret in its reach",
    .operands = "(start | list | diff | log | remove) [BRANCH]",
    .details = "`start BRANCH -- COMMAND` runs the agent in a private clone and home, which are "
               "kept for its next run. It can push only that branch, and reach only the hosts in "
               "the policy's [egress] section. It exits as the command did. `list` shows the "
               "branches, `diff` what one changes, `log` what its agent did and was refused, and "
               "`remove` deletes its clone and home.",
    .least = 1,
    .most = ANY_NUMBER,
    .passes_on = true,
    .options =
        OPTIONS({"repo", "DIR", "the repository (default: the one that you are in)"}, OPTION_POLICY,
                OPTION_JSON, {"force", NULL, "remove work that was never pushed too"}),
    .run = run,
};
