#include "cli/agent/commands.h"
#include "cli/agent/supervisor.h"
#include "cli/agent/terminal.h"
#include "cli/output.h"
#include "engine/base/text.h"
#include "engine/command/run.h"
#include "engine/receipt/command_wording.h"
#include "engine/workspace/cage.h"

#include <inttypes.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    const Policy *policy;
    const Strings *argv;
    Workspace workspace;
    AgentCage cage;
    Supervisor supervisor;
    Strings given; /* by the proxy, for the agent's environment */
} Start;

static bool on_connect(void *supervisor, int connection, const char *destination)
{
    return supervisor_connect(supervisor, connection, destination);
}

static const char *reason_for(RuleId rule)
{
    switch (rule) {
    case RULE_OUTSIDE_READ:
        return "an agent reads only its own folders, the system and your tools; `read` in the "
               "policy's [cage] adds a path";
    case RULE_SECRET_PATH_READ:
        return "your keys and credentials stay outside the cage";
    case RULE_POLICY_TAMPER:
        return "CageCheck's policy, record and other agents cannot be changed from a cage";
    case RULE_NETWORK_CONNECT:
    case RULE_NETWORK_LISTEN:
        return "the only way out is TCP to the proxy, with no UDP and no outside Unix socket";
    case RULE_FORBIDDEN_SYSCALL:
        return "it could lead out of the cage";
    default:
        return "an agent changes only its clone, its home, its TMPDIR and its own processes";
    }
}

static void on_refusal(void *supervisor, RuleId rule, const char *act, const char *target)
{
    supervisor_record(supervisor,
                      &(AgentEvent){true, rule_get(rule)->id, act, target, reason_for(rule)});
}

static void record_end(Start *start, const CommandRun *run, const char *failure)
{
    Arena *arena = start->arena;
    const char *outcome = run_wording_ending(arena, run->exit);
    const char *detail =
        failure ? failure
                : arena_printf(arena, "after %" PRId64 " s; at the walls (Landlock ABI %d), %s",
                               run->ms / 1000, run->landlock_abi, run_wording_counts(arena, run));
    supervisor_record(&start->supervisor, &(AgentEvent){.act = "end", outcome, detail});
}

/* From relay_start on, this is the monitor, whose own exit status nobody sees. */
static bool run_caged(Start *start, Error *error)
{
    Relay relay;
    if (!relay_start(&relay, error))
        return false;
    Enclosure *enclosure = &start->cage.enclosure;
    enclosure->context = &start->supervisor;
    enclosure->connect = on_connect;
    enclosure->refused = on_refusal;
    RunRequest request = {*start->argv, .enclosure = enclosure, .policy = start->policy};
    CommandRun run = {.exit = RUN_NO_WALL};
    bool ran = agent_cage_plan(start->arena, &start->workspace, start->policy, start->argv,
                               &start->given, &start->cage, error) &&
               run_command(&request, &relay, start->arena, &run, error);
    record_end(start, &run, error->message);
    uint64_t refusals = 0;
    AUTO_ERROR Error unrecorded = {0};
    if (!supervisor_finish(&start->supervisor, &refusals, &unrecorded))
        output_message("%s", unrecorded.message);
    if (refusals)
        output_message("%s; see `cagecheck agent log %s`",
                       text_counted(start->arena, refusals, "refusal", "refusals"),
                       text_shell_word(start->arena, start->workspace.branch));
    relay_finish(&relay, run.exit);
    return ran;
}

static bool open_and_run(Start *start, const char *repo, const char *branch, Error *error)
{
    Arena *arena = start->arena;
    if (!workspace_open(arena, start->policy, repo, branch, &start->workspace, error))
        return false;
    VEC_EACH (lack, &start->workspace.lacks)
        output_message("the agent has a new clone; %s", *lack);
    const char *line = text_shell_line(arena, start->argv);
    bool ok =
        agent_cage_open(arena, &start->workspace, &start->cage, error) &&
        supervisor_start(arena, start->policy, &start->workspace, line, start->cage.scratch.work,
                         &start->supervisor, &start->given, error) &&
        run_caged(start, error);
    agent_cage_close(&start->cage);
    workspace_close(&start->workspace);
    return ok;
}

Status agent_start(const Args *args, Error *error)
{
    Policy policy;
    if (!policy_load(args_value(args, "policy"), &policy, error))
        return STATUS_FAILED;
    /* What the user's shell left open would be a way round the walls. */
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    const char *repo = args_value(args, "repo");
    bool ok =
        terminal_replace(error) && open_and_run(&(Start){args->arena, &policy, &args->passed_on},
                                                repo ? repo : ".", args->operands.items[0], error);
    policy_free(&policy);
    return ok ? STATUS_YES : STATUS_FAILED;
}
