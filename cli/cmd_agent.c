#include "app/agent/inside.h"
#include "app/agent/policy_prompt.h"
#include "app/agent/review.h"
#include "app/agent/start.h"
#include "cli/agent/commands.h"
#include "cli/ask.h"
#include "cli/mcp/server.h"
#include "cli/output.h"
#include "engine/base/text.h"

#include <unistd.h>

enum { MOST_NAMED = 8 };

const char *cmd_agent_repo(const Args *args)
{
    return args_has(args, "repo") ? args_value(args, "repo") : ".";
}

bool cmd_agent_find(const Args *args, Workspace *workspace, Error *error)
{
    return workspace_find(args->arena, args->policy, cmd_agent_repo(args), args_operand(args),
                          workspace, error);
}

bool cmd_agent_allows(const Args *args, Error *error)
{
    const char *option = args_has(args, "policy")   ? "--policy"
                         : args_has(args, "python") ? "--python"
                                                    : NULL;
    return !inside_is_caged() ||
           inside_allows(args->command->name, text_or_empty(args_operand(args)), option, error);
}

static void serve_mcp(const Workspace *workspace, Root root, const char *origin)
{
    AUTO_ERROR Error hung_up = {0};
    Desk desk = {.root = root, .origin = origin, .python = "python3", .agent = workspace};
    (void)mcp_serve(&desk, &hung_up);
    db_close(&desk.db);
}

static void notify(const char *words)
{
    output_message("%s", words);
}

static PromptAnswer ask(const void *context, const char *question)
{
    const Args *args = context;
    if (args_has(args, "yes"))
        return PROMPT_ACCEPTED;
    if (!isatty(STDERR_FILENO) || tcgetpgrp(STDIN_FILENO) != getpgrp())
        return PROMPT_NOBODY_TO_ASK;
    return ask_yes(args->arena, question) ? PROMPT_ACCEPTED : PROMPT_DECLINED;
}

static Status run_start(const Args *args, Error *error)
{
    CLEANUP(policy_free) Policy policy = {0};
    AgentStart start = {cmd_agent_repo(args),
                        args->operands.items[0],
                        args->passed_on,
                        &policy,
                        serve_mcp,
                        notify,
                        args_values(args, "setup")};
    PolicyPrompt prompt = {args_value(args, "policy"),
                           args->passed_on,
                           args_values(args, "service"),
                           ask,
                           args,
                           notify};
    uint64_t refusals = 0;
    bool ran = policy_prompt_load(&prompt, &policy, error) &&
               agent_start(args->arena, &start, &refusals, error);
    if (refusals)
        output_message("%s; see `cagecheck agent log %s`",
                       text_counted(args->arena, refusals, "refusal", "refusals"),
                       text_shell_word(args->arena, start.branch));
    return ran ? STATUS_YES : STATUS_FAILED;
}

static Status run_remove(const Args *args, Error *error)
{
    Arena *arena = args->arena;
    CLEANUP(workspace_close) Workspace workspace = {.lock = -1};
    if (!cmd_agent_find(args, &workspace, error))
        return STATUS_FAILED;
    Removal removal = agent_remove(arena, &workspace, args_has(args, "force"), error);
    const char *words = unsaved_words(arena, &removal.unsaved);
    if (removal.outcome == REMOVAL_DONE) {
        output_prose("Removed the clone and home of %s. What it pushed, and its log, are kept.",
                     workspace.branch);
        return STATUS_YES;
    }
    if (removal.outcome == REMOVAL_UNSURE)
        error_set(error,
                  "cannot tell whether %s has unpushed work (%s); --force removes it all the same",
                  workspace.branch, error->message);
    if (removal.outcome != REMOVAL_WOULD_LOSE)
        return removal.outcome == REMOVAL_IN_USE ? STATUS_NO : STATUS_FAILED;
    if (removal.untracked.len)
        error_set(error,
                  "%s has %s%s%s outside git: %s; copy what you need from %s, and drop the rest "
                  "with --force",
                  workspace.branch, text_or_empty(words), words ? ", and " : "",
                  text_counted(arena, removal.untracked.len, "file", "files"),
                  text_some_of(arena, removal.untracked, MOST_NAMED), workspace.folder);
    else
        error_set(error, "%s has %s; start an agent on it to push that, or drop it with --force",
                  workspace.branch, words);
    return STATUS_NO;
}

// clang-format off
#define OPTION_REPO {"repo", "DIR", "the repository (default: the one that you are in)", \
                     .kind = ARG_FOLDER}
// clang-format on
#define ONE_BRANCH .operands = "BRANCH", .kind = ARG_BRANCH

static const Command subcommands[] = {
    {
        .name = "agent start",
        .summary = "Run an agent in the branch's private clone and home",
        .details = "Both are kept for its next run. Exits as the command did. For instance: "
                   "`cagecheck agent start fix-login -- claude`.",
        ONE_BRANCH,
        .passes_on = ARG_COMMAND,
        .options = OPTIONS(
            OPTION_REPO, OPTION_POLICY,
            {"setup", "COMMAND", "run this in the cage first", .repeats = true},
            {"service", "ADDRESS", "let it reach this [HOST:]PORT by plain TCP", .repeats = true},
            {"yes", NULL, "add the hosts that a known agent needs to the policy", 'y'}),
        .run = run_start,
    },
    {
        .name = "agent list",
        .summary = "List the branches that have a cage",
        .options = OPTIONS({"repo", "DIR", "only this repository's", .kind = ARG_FOLDER},
                           OPTION_POLICY, OPTION_JSON),
        .needs = NEEDS_POLICY,
        .run = cmd_agent_list,
    },
    {
        .name = "agent review",
        .summary = "Judge all that a branch would bring in, as one receipt",
        .details = "BRANCH is an agent's, any other name of a commit, or a range A..B. Without it, "
                   "the work that is not committed is reviewed. Once the receipt is approved, "
                   "`apply` merges that commit. Exits 2 not reviewed, 1 BLOCKED, 3 HELD, 0 PASSED.",
        .operands = "[BRANCH]",
        .kind = ARG_BRANCH,
        .options = OPTIONS(OPTION_REPO, {"test", NULL, "run the project's tests on it, in a cage"},
                           {"command", "TEXT", "the same with TEXT as the test command"},
                           {"all", NULL, "also show what an earlier approval covers"},
                           OPTION_POLICY, OPTION_JSON),
        .run = cmd_agent_review,
    },
    {
        .name = "agent diff",
        .summary = "Show what a branch changes",
        ONE_BRANCH,
        .options = OPTIONS(OPTION_REPO, OPTION_POLICY),
        .needs = NEEDS_POLICY,
        .run = cmd_agent_diff,
    },
    {
        .name = "agent log",
        .summary = "Show what agents did and were refused",
        .operands = "[BRANCH]",
        .kind = ARG_BRANCH,
        .options = OPTIONS(OPTION_REPO, OPTION_JSON),
        .run = cmd_agent_log,
    },
    {
        .name = "agent allow",
        .summary = "Let a running agent reach a host, with no restart",
        .details =
            "It lasts until that run ends, and is on record. With no port, it means 80 and 443. "
            "Exits 1 if no agent is running, or the host is denied.",
        .operands = "BRANCH HOST[:PORT]",
        .takes_two = true,
        .kind = ARG_BRANCH,
        .options = OPTIONS(OPTION_REPO, OPTION_POLICY,
                           {"always", NULL, "also add it to the policy, for every later agent"}),
        .needs = NEEDS_POLICY | NEEDS_TO_WRITE,
        .run = cmd_agent_allow,
    },
    {
        .name = "agent send",
        .summary = "Send a branch's findings and your comments back to its agent",
        .details = "They are one message, which the agent reads with `agent inbox`. It is told so "
                   "at its start and at each push.",
        ONE_BRANCH,
        .options = OPTIONS(
            {"comment", "TEXT", "FILE:LINE:WORDS, where line 0 is the whole file", .repeats = true},
            {"note", "TEXT", "on the whole"},
            {"print", NULL, "only print it, as for the clipboard; for any branch"}, OPTION_REPO,
            OPTION_POLICY),
        .needs = NEEDS_POLICY,
        .run = cmd_agent_send,
    },
    {
        .name = "agent inbox",
        .summary = "Read the reviews that were sent back to an agent",
        .details = "In its cage it takes no BRANCH, and what it prints counts as read. Exits 1 if "
                   "there is nothing new.",
        .operands = "[BRANCH]",
        .kind = ARG_BRANCH,
        .options = OPTIONS(OPTION_REPO, {"again", NULL, "also those that were read"},
                           {"wait", NULL, "wait until there is a new one"}),
        .run = cmd_agent_inbox,
    },
    {
        .name = "agent remove",
        .summary = "Delete a branch's clone and home",
        ONE_BRANCH,
        .options = OPTIONS(OPTION_REPO, OPTION_POLICY,
                           {"force", NULL, "remove unpushed work and files outside git too"}),
        .needs = NEEDS_POLICY,
        .run = run_remove,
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
