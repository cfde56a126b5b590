#include "app/agent/start.h"

#include "app/agent/supervisor.h"
#include "app/agent/terminal.h"
#include "engine/base/text.h"
#include "engine/command/run.h"
#include "engine/egress/channel.h"
#include "engine/receipt/command_wording.h"
#include "engine/workspace/cage.h"

#include <inttypes.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    const AgentStart *request;
    Workspace workspace;
    AgentCage cage;
    Supervisor supervisor;
    Strings given; /* by the proxy, for the agent's environment */
} Start;

static bool on_connect(void *context, int connection, const char *destination)
{
    const Supervisor *supervisor = context;
    return channel_send_connection(supervisor->channel, connection, destination, 0);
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

static void on_refusal(void *context, RuleId rule, const char *act, const char *target)
{
    const Supervisor *supervisor = context;
    channel_send_event(supervisor->channel,
                       &(AgentEvent){true, rule_get(rule)->id, act, target, reason_for(rule)});
}

static void record_end(Start *start, const CommandRun *run, const char *failure)
{
    Arena *arena = start->arena;
    const char *outcome = command_wording_ending(arena, run->exit);
    const char *detail =
        failure
            ? failure
            : arena_printf(arena, "after %" PRId64 " s; at the walls (Landlock ABI %d), %s",
                           run->ms / 1000, run->landlock_abi, command_wording_counts(arena, run));
    channel_send_event(start->supervisor.channel, &(AgentEvent){.act = "end", outcome, detail});
}

static bool run_caged(Start *start, uint64_t *refusals, Error *error)
{
    Relay relay;
    if (!relay_start(&relay, error))
        return false;
    Enclosure *enclosure = &start->cage.enclosure;
    enclosure->context = &start->supervisor;
    enclosure->connect = on_connect;
    enclosure->refused = on_refusal;
    RunRequest request = {start->request->argv, .enclosure = enclosure,
                          .policy = start->request->agent.policy};
    CommandRun run = {.exit = RUN_NO_WALL};
    bool ran = agent_cage_plan(start->arena, &start->workspace, request.policy,
                               &start->request->argv, &start->given, &start->cage, error) &&
               run_command(&request, &relay, start->arena, &run, error);
    record_end(start, &run, error->message);
    AUTO_ERROR Error unrecorded = {0};
    if (!supervisor_finish(&start->supervisor, refusals, &unrecorded))
        start->request->notify(unrecorded.message);
    relay_finish(&relay, run.exit);
    return ran;
}

bool agent_start(Arena *arena, const AgentStart *request, uint64_t *refusals, Error *error)
{
    Start start = {arena, request};
    Supervised agent = request->agent;
    agent.workspace = &start.workspace;
    /* What the user's shell left open would be a way round the walls. */
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    if (!terminal_replace(error) || !workspace_open(arena, agent.policy, request->repo,
                                                    request->branch, &start.workspace, error))
        return false;
    VEC_EACH (lack, &start.workspace.lacks)
        request->notify(arena_printf(arena, "the agent has a new clone; %s", *lack));
    bool ok = agent_cage_open(arena, &start.workspace, &start.cage, error) &&
              supervisor_start(arena, agent, text_shell_line(arena, &request->argv),
                               start.cage.scratch.work, &start.supervisor, &start.given, error) &&
              run_caged(&start, refusals, error);
    agent_cage_close(&start.cage);
    workspace_close(&start.workspace);
    return ok;
}
