#include "cli/agent/inside.h"
#include "cli/command.h"
#include "cli/hook/judge.h"
#include "cli/hook/settings.h"
#include "cli/hook/tools.h"
#include "cli/output.h"
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/receipt_json.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { INPUT_LIMIT = 32 * 1024 * 1024 };

static json_t *read_input(Arena *arena, Error *error)
{
    AUTO_BUF Buf text = {0};
    json_error_t fault;
    json_t *input = NULL;
    const size_t flags = JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL;
    if (isatty(STDIN_FILENO))
        error_set(error, "an agent runs this; to set one up, use `cagecheck hook install AGENT`");
    else if (fd_read_all(STDIN_FILENO, INPUT_LIMIT, &text)) {
        input = json_loadb(buf_text(&text), text.size, flags, &fault);
        if (!input)
            error_set(error, "the input is not JSON: %s", fault.text);
    } else if (errno == EFBIG)
        error_set(error, "the input is larger than the limit of %s", text_size(arena, INPUT_LIMIT));
    else
        error_set(error, "cannot read the input: %m");
    return input;
}

static Status answer(const HookAgent *agent, HookRuling *ruling)
{
    if (ruling->outcome == HOOK_PASS) {
        if (agent->needs_answer)
            output_json(json_object());
        return STATUS_YES;
    }
    buf_add_text(&ruling->for_user,
                 "Allowing it here lets this one call go on, and records no approval.");
    json_t *question =
        ruling->outcome == HOOK_HOLD && agent->ask ? agent->ask(buf_text(&ruling->for_user)) : NULL;
    if (question)
        output_json(question);
    else
        fputs(buf_text(&ruling->for_model), stderr);
    return question ? STATUS_YES : STATUS_FAILED;
}

static Status judge_call(const Args *args, const HookAgent *named, Error *error)
{
    AUTO_JSON json_t *input = read_input(args->arena, error);
    AUTO_EFFECTS Effects effects = {0};
    CLEANUP(hook_ruling_free) HookRuling ruling = {0};
    CLEANUP(policy_free) Policy policy = {0};
    const char *folder;
    if (!input || !inside_policy_load(args_value(args, "policy"), &policy, error) ||
        !hook_read_call(input, &effects, &folder, error) ||
        !hook_judge(&effects, &policy, folder, &ruling, error)) {
        error_set(error, "the call is refused, since it could not be checked: %s", error->message);
        return STATUS_FAILED;
    }
    HookAgent agent = hook_agent_speaking(named, input);
    return answer(&agent, &ruling);
}

/* A hook whose policy does not load would refuse every call. */
static bool install(const HookAgent *agent, const char *choice, Error *error)
{
    CLEANUP(policy_free) Policy policy = {0};
    return policy_load(choice, &policy, error) && hook_install(agent, choice, error);
}

static Status run(const Args *args, Error *error)
{
    const char *first = args->operands.items[0];
    bool installs = text_equal(first, "install"), uninstalls = text_equal(first, "uninstall");
    if (args->operands.len != 1U + (installs || uninstalls)) {
        error_set(error, "give AGENT, install AGENT or uninstall AGENT; the agents are claude, "
                         "codex, gemini and cursor");
        return STATUS_FAILED;
    }
    const HookAgent *agent = hook_agent_find(args->operands.items[args->operands.len - 1], error);
    if (!agent)
        return STATUS_FAILED;
    if (!installs && !uninstalls)
        return judge_call(args, agent, error);
    bool done =
        installs ? install(agent, args_value(args, "policy"), error) : hook_uninstall(agent, error);
    return done ? STATUS_YES : STATUS_FAILED;
}

const Command cmd_hook = {
    .name = "hook",
    .summary = "Scan the Python in a coding agent's tool calls, or set that up",
    .operands = "[install|uninstall] (claude|codex|gemini|cursor)",
    .details = "install and uninstall edit that agent's user settings. The agent then sends each "
               "call on standard input. A new block is refused with exit 2 and the reason. A new "
               "hold goes to the Queue, and asks the user or is refused until it is approved. A "
               "hook is a guard rail, which a shell can get round; for a wall, use `cagecheck "
               "agent start`.",
    .least = 1,
    .most = 2,
    .options = OPTIONS(OPTION_POLICY),
    .run = run,
};
