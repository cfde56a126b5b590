#include "app/agent/start.h"

#include "app/agent/inbox.h"
#include "app/agent/supervisor.h"
#include "app/agent/terminal.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/command/run.h"
#include "engine/egress/channel.h"
#include "engine/receipt/claim.h"
#include "engine/receipt/command_wording.h"
#include "engine/workspace/cage.h"
#include "engine/workspace/checkout.h"
#include "engine/workspace/furnish.h"

#include <inttypes.h>
#include <unistd.h>

static bool on_connect(void *supervisor, int connection, const char *destination)
{
    return channel_send_connection(*(int *)supervisor, connection, destination, 0);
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
    channel_send_event(*(int *)supervisor,
                       &(AgentEvent){true, rule_get(rule)->id, act, target, reason_for(rule)});
}

/* One shell runs them all and becomes the agent, so what they export or start is there for it. */
static Strings after_setup(Arena *arena, const AgentStart *request)
{
    Strings commands = {0}, argv = {0};
    strings_add_all(arena, &commands, &request->policy->agent_setup);
    strings_add_all(arena, &commands, &request->setup);
    if (!commands.len)
        return request->argv;
    AUTO_BUF Buf script = {0};
    buf_add_text(&script,
                 "set -e\ncagecheck_clone=$PWD\n"
                 "trap 'echo \"cagecheck: the set-up ended with status $?, so the agent "
                 "was not started\" >&2; exit 125' EXIT\ncagecheck_setup() { eval \"$1\"; }\n");
    VEC_EACH (command, &commands)
        buf_printf(&script, "cagecheck_setup %s </dev/null >&2\ncd \"$cagecheck_clone\"\n",
                   text_shell_word(arena, *command));
    buf_add_text(&script, "trap - EXIT\nexec \"$@\"\n");
    strings_add_words(
        arena, &argv,
        (const char *[]){"/bin/sh", "-c", arena_strdup(arena, buf_text(&script)), "setup", NULL});
    strings_add_all(arena, &argv, &request->argv);
    return argv;
}

static bool run_supervised(Arena *arena, const AgentStart *request, Supervised agent,
                           AgentCage *cage, uint64_t *refusals, Error *error)
{
    int supervisor = -1;
    Strings given = {0}; /* by the proxy, for the agent's environment */
    Relay relay;
    Furnished home;
    if (!furnish_home(arena, agent.workspace, known_agent_of(&request->argv), &home, error))
        return false;
    VEC_EACH (note, &home.notes)
        request->notify(*note);
    claim_set((Claim){claim_product(path_base(request->argv.items[0]))});
    if (!supervisor_start(arena, agent, text_shell_line(arena, &request->argv), cage->scratch.work,
                          &supervisor, &given, error) ||
        !relay_start(&relay, error))
        return false;
    strings_add_all(arena, &given, &home.variables);
    cage->enclosure.context = &supervisor;
    cage->enclosure.connect = on_connect;
    cage->enclosure.refused = on_refusal;
    RunRequest command = {after_setup(arena, request), .enclosure = &cage->enclosure,
                          .policy = request->policy};
    CommandRun run = {.exit = RUN_NO_WALL};
    bool ran = agent_cage_plan(arena, agent.workspace, &request->argv, &given, cage, error);
    if (ran)
        checkout_lead_to_clone(arena, agent.workspace, &cage->enclosure);
    ran = ran && run_command(&command, &relay, arena, &run, error);
    AgentEvent end = {.act = "end", command_wording_ending(arena, run.exit), error->message};
    if (!end.reason)
        end.reason =
            arena_printf(arena, "after %" PRId64 " s; at the walls (Landlock ABI %d), %s",
                         run.ms / 1000, run.landlock_abi, command_wording_counts(arena, &run));
    channel_send_event(supervisor, &end);
    AUTO_ERROR Error unrecorded = {0};
    if (!supervisor_finish(&supervisor, refusals, &unrecorded))
        request->notify(unrecorded.message);
    relay_finish(&relay, run.exit);
    return ran;
}

bool agent_start(Arena *arena, const AgentStart *request, uint64_t *refusals, Error *error)
{
    CLEANUP(workspace_close) Workspace workspace = {.lock = -1};
    Supervised agent = {&workspace, request->serve_mcp};
    /* What the user's shell left open would be a way round the walls. */
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    if (!agent_terminal_open(error) ||
        !workspace_open(arena, request->policy, request->repo, request->branch, &workspace, error))
        return false;
    VEC_EACH (lack, &workspace.lacks)
        request->notify(arena_printf(arena, "the agent has a new clone; %s", *lack));
    if (inbox_list(arena, &workspace, false).len)
        request->notify("for the agent: " INBOX_NOTICE);
    AgentCage cage;
    bool ok = agent_cage_open(arena, &workspace, &cage, error) &&
              run_supervised(arena, request, agent, &cage, refusals, error);
    scratch_remove(&cage.scratch);
    return ok;
}
