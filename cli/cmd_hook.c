#include "app/agent/inside.h"
#include "app/hook_settings.h"
#include "cli/command.h"
#include "cli/hook/answer.h"
#include "cli/hook/dialect.h"
#include "cli/output.h"
#include "engine/base/file.h"
#include "engine/base/job.h"
#include "engine/base/json.h"
#include "engine/base/surrogates.h"
#include "engine/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* Agents wait a minute for a hook, and some then go on without its answer. */
enum { INPUT_LIMIT = 32 * 1024 * 1024, DEADLINE_SECONDS = 20 };

static json_t *read_input(Arena *arena, Error *error)
{
    AUTO_BUF Buf text = {0};
    json_error_t fault;
    json_t *input = NULL;
    const size_t flags = JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL;
    if (isatty(STDIN_FILENO))
        error_set(error, "an agent runs this; to set one up, use `cagecheck hook install AGENT`");
    else if (fd_read_all(STDIN_FILENO, INPUT_LIMIT, &text)) {
        surrogates_mend(&text);
        input = json_load_bounded(buf_bytes(&text), flags, &fault);
        if (!input)
            error_set(error, "the input is not JSON that can be read: %s", fault.text);
    } else if (errno == EFBIG)
        error_set(error, "the input is larger than the limit of %s", text_size(arena, INPUT_LIMIT));
    else
        error_set(error, "cannot read the input: %m");
    return input;
}

/* A reply is its exit status, as one digit, and then what to print: for a refusal its reason. */
static bool judge_call(void *context, Buf *reply, Error *error)
{
    const Args *args = context;
    AUTO_JSON json_t *input = read_input(args->arena, error);
    AUTO_EFFECTS Effects effects = {0};
    AUTO_HOOK_RULING HookRuling ruling = {0};
    CLEANUP(policy_free) Policy policy = {0};
    Strings known = args_values(args, "known-tool");
    claim_set(hook_dialect_claim(args->operands.items[0], input));
    if (!input || !inside_policy_load(args_value(args, "policy"), &policy, error) ||
        !hook_dialect_read(args->operands.items[0], input, &known, &effects, error) ||
        !hook_judge(&effects, &policy, &ruling, error))
        return false;
    AUTO_JSON json_t *answer = NULL;
    bool goes_on = hook_answer(args->operands.items[0], input, &ruling, &answer);
    AUTO_FREE char *text = answer ? json_compact(answer) : NULL;
    buf_printf(reply, "%d%s", goes_on ? STATUS_YES : STATUS_FAILED,
               goes_on ? text_or_empty(text) : buf_text(&ruling.for_model));
    return true;
}

/* In a process of its own, so that a crash or a wait of any kind still ends in a refusal. */
static bool judge_in_time(const Args *args, Buf *reply, Error *error)
{
    Job job = {0};
    (void)signal(SIGCHLD, SIG_DFL);
    if (!job_start(&job, SIGKILL, judge_call, (void *)args, error))
        return false;
    if (job_wait(&job, job.started_ms + (int64_t)DEADLINE_SECONDS * 1000))
        return job_finish(&job, reply, error);
    job_stop(&job); /* and no wait, for one that a dead mount holds */
    return error_set(error, "it took more than %d seconds; try again, or split it",
                     DEADLINE_SECONDS);
}

static Status run(const Args *args, Error *error)
{
    AUTO_BUF Buf reply = {0};
    if (!hook_agent_find(args->operands.items[0], error))
        return STATUS_FAILED;
    if (!judge_in_time(args, &reply, error))
        return status_fail(error, "the call is refused, since it could not be checked: %s",
                           error->message);
    const char *said = buf_text(&reply) + 1;
    if (*buf_text(&reply) != '0' + STATUS_YES) {
        fputs(said, stderr);
        return STATUS_FAILED;
    }
    if (*said)
        output_json(json_loads(said, 0, NULL));
    return STATUS_YES;
}

/* A hook whose policy does not load would refuse every call. */
static Status install(const Args *args, Error *error)
{
    const HookAgent *agent = hook_agent_find(args->operands.items[0], error);
    const char *choice = args_value(args, "policy");
    CLEANUP(policy_free) Policy policy = {0};
    Strings known = args_values(args, "known-tool");
    bool changed;
    if (!agent || !policy_load(choice, &policy, error) ||
        !hook_install(agent, choice, &known, &changed, error))
        return STATUS_FAILED;
    output_line("%s %s", changed ? "Installed the hook in" : "The hook is already in",
                hook_agent_file(args->arena, agent, agent->files[0]));
    if (agent->note)
        output_prose("%s", agent->note);
    return STATUS_YES;
}

static Status uninstall(const Args *args, Error *error)
{
    const HookAgent *agent = hook_agent_find(args->operands.items[0], error);
    bool changed;
    if (!agent || !hook_uninstall(agent, &changed, error))
        return STATUS_FAILED;
    output_line("%s %s", changed ? "Removed the hook from" : "The hook is not in",
                hook_agent_file(args->arena, agent, agent->files[0]));
    return STATUS_YES;
}

#define ONE_AGENT                                                                                  \
    .operands = HOOK_AGENT_NAMES, .kind = ARG_AGENT,                                               \
    .options = OPTIONS(OPTION_POLICY, {"known-tool", "GLOB",                                       \
                                       "judge that tool's commands as bash, and do not hold them", \
                                       .repeats = true})

static const Command subcommands[] = {
    {"hook install", "Add the hook to that agent's user settings", ONE_AGENT, .run = install},
    {"hook uninstall", "Remove the hook from them, and keep all else", ONE_AGENT, .run = uninstall},
    {0},
};

const Command cmd_hook = {
    .name = "hook",
    .summary = "Scan the code in a coding agent's tool calls, or set that up",
    .details = "Once it is installed, the agent sends each call on standard input. A new block is "
               "refused with exit 2 and the reason. A new hold goes to the Queue, and asks the "
               "user or is refused until it is approved. A hook is a guard rail, which a shell can "
               "get round; for a wall, use `cagecheck agent start`.",
    ONE_AGENT,
    .subcommands = subcommands,
    .run = run,
};
