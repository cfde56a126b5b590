#include "app/agent/supervisor.h"

#include "app/agent_log.h"
#include "db/decisions.h"
#include "engine/base/file.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"
#include "engine/egress/channel.h"
#include "engine/sandbox/family.h"
#include "engine/workspace/runs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define GONE "the supervisor was ended"

enum { MOST_SERVING = 32, LONGEST_BACKLOG = 256 };

static const struct {
    int port;
    const char *name;
    bool (*serve)(int connection, const Supervised *agent, Error *error);
} services[] = {
    {AGENT_GIT_PORT, "git", git_service},
    {AGENT_CHECKS_PORT, "checks", checks_service},
};

typedef struct {
    Supervised agent;
    int channel, children;
    int to_proxy; /* -1 once that is stopped */
    pid_t proxy;
    Db *db;
    AgentBacklog backlog; /* written as soon as nothing else waits */
    pid_t serving[MOST_SERVING];
    Error unrecorded;
    AgentRun run;
} State;

static void write_backlog(State *state)
{
    AUTO_ERROR Error error = {0};
    if (!state->backlog.events.len)
        return;
    if (state->db && db_has_moved(state->db))
        db_close(&state->db);
    if (!(state->db || (state->db = db_open(NULL, DB_WRITE, &error))) ||
        !agent_log_write(state->db, state->agent.workspace, &state->backlog, &error))
        error_set(&state->unrecorded, "%s", error.message);
    agent_log_clear(&state->backlog);
}

static void record(State *state, const AgentEvent *event)
{
    agent_log_add(&state->backlog, state->agent.workspace, event);
    if (state->backlog.events.len == LONGEST_BACKLOG)
        write_backlog(state);
}

static void close_record(State *state)
{
    write_backlog(state);
    db_close(&state->db);
}

static bool start_serving(State *state, size_t service, int connection)
{
    pid_t *slot = state->serving;
    while (*slot > 0)
        if (++slot == state->serving + MOST_SERVING)
            return false;
    close_record(state);
    if ((*slot = process_fork(0)) != 0)
        return *slot > 0;
    fd_close(&state->channel);
    fd_close(&state->children);
    fd_close(&state->to_proxy);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    Arena lasting = {0};
    decisions_keep_notes_for(agent_origin(&lasting, state->agent.workspace));
    Error error = {0};
    if (!services[service].serve(connection, &state->agent, &error) && error.message)
        record(state, &(AgentEvent){.act = "failure", services[service].name, error.message});
    close_record(state);
    _exit(0);
}

static void route(State *state, Arena *arena, int connection, const char *destination)
{
    size_t at = 0;
    while (
        at < ARRAY_LEN(services) &&
        !text_equal(destination, arena_printf(arena, AGENT_SERVICES_HOST ":%d", services[at].port)))
        at++;
    if (at < ARRAY_LEN(services)
            ? start_serving(state, at, connection)
            : channel_send_connection(state->to_proxy, connection, destination, MSG_DONTWAIT))
        return;
    /* A reset, so that the program cannot take it for an empty answer. */
    (void)setsockopt(connection, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
                     sizeof(struct linger));
    bool is_gone = at == ARRAY_LEN(services) && state->to_proxy < 0;
    record(state, &(AgentEvent){true, "network_connect", "connect", destination,
                                is_gone ? "the proxy has ended" : "too many connections at once"});
}

/* Returns false once the monitor has no more to say. */
static bool hear_monitor(State *state)
{
    AUTO_ARENA Arena arena = {0};
    ChannelMessage heard = channel_receive(state->channel, &arena);
    if (heard.kind == CHANNEL_EVENT)
        record(state, &heard.event);
    else if (heard.kind == CHANNEL_CONNECTION)
        route(state, &arena, heard.connection, heard.destination);
    fd_close(&heard.connection);
    return heard.kind != CHANNEL_ENDED;
}

static bool start_proxy(Arena *arena, State *state, const char *folder, Strings *environment,
                        Error *error)
{
    const Workspace *workspace = state->agent.workspace;
    const Policy *policy = workspace->policy;
    const char *setup[SETUP_WORDS] = {policy->text,
                                      policy->path,
                                      folder,
                                      workspace->repo,
                                      workspace->upstream,
                                      workspace->branch,
                                      runs_answers_file(arena, &state->run, RUN_ALLOWS)};
    return channel_start_proxy(arena, &(Strings){setup, SETUP_WORDS}, environment, &state->to_proxy,
                               &state->proxy, error);
}

/* The proxy tells only of refusals, though not each has a rule. */
static void hear_proxy(State *state)
{
    AUTO_ARENA Arena arena = {0};
    ChannelMessage heard = channel_receive(state->to_proxy, &arena);
    heard.event.refused = true;
    if (heard.kind != CHANNEL_EVENT) {
        /* If another wait has reaped it, its number may be someone else's by now. */
        if (waitpid(state->proxy, NULL, WNOHANG) == 0)
            kill(state->proxy, SIGKILL);
        fd_close(&state->to_proxy);
        heard.event = (AgentEvent){.act = "failure",
                                   "the proxy",
                                   "it ended, so the network is closed until the next start"};
    }
    record(state, &heard.event);
}

static void reap(State *state)
{
    struct signalfd_siginfo info;
    while (read(state->children, &info, sizeof info) > 0)
        continue;
    for (pid_t child; (child = waitpid(-1, NULL, WNOHANG)) > 0;)
        for (size_t at = 0; at < MOST_SERVING; at++)
            if (state->serving[at] == child)
                state->serving[at] = 0;
}

/* The proxy is heard first, so that the end of a run follows all that it refused. */
static void attend(State *state)
{
    enum { MOST_IN_A_ROW = 64 };
    for (int in_a_row = 0;;) {
        struct pollfd events[] = {
            {state->to_proxy, POLLIN}, {state->channel, POLLIN}, {state->children, POLLIN}};
        if (poll(events, ARRAY_LEN(events), state->backlog.events.len ? 0 : -1) == 0)
            write_backlog(state);
        if (events[2].revents)
            reap(state);
        if (events[0].revents)
            hear_proxy(state);
        if (events[0].revents && ++in_a_row < MOST_IN_A_ROW)
            continue;
        in_a_row = 0;
        if (events[1].revents && !hear_monitor(state))
            return;
    }
}

/* Out of the terminal's reach, holding none of the user's streams, and heir to what its services
 * leave running. */
static bool detach(State *state, Error *error)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    bool ok = setsid() >= 0 && signal(SIGCHLD, SIG_DFL) != SIG_ERR &&
              sigprocmask(SIG_SETMASK, &child, NULL) == 0 &&
              (state->children = signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK)) >= 0 &&
              prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 && prctl(PR_SET_NAME, "cage-supervisor") == 0 &&
              chdir("/") == 0;
    for (int fd = STDIN_FILENO; ok && fd <= STDERR_FILENO; fd++)
        ok = dup2(nothing, fd) == fd;
    return ok || error_set(error, "cannot start the supervisor: %m");
}

static _Noreturn void supervise(State *state, const char *command, const char *folder)
{
    Arena arena = {0};
    Strings ready = {0};
    if (detach(state, &state->unrecorded) &&
        runs_begin(&arena, state->agent.workspace, command, &state->run, &state->unrecorded) &&
        start_proxy(&arena, state, folder, &ready, &state->unrecorded))
        record(state, &(AgentEvent){.act = "start", command});
    write_backlog(state);
    if (!state->unrecorded.message &&
        channel_send_outcome(state->channel, &ready, &state->unrecorded))
        attend(state);
    write_backlog(state);
    git_service_settle(state->agent.workspace);
    family_end();
    runs_end(&state->run);
    uint64_t refusals = *state->agent.workspace->refusals;
    if (refusals > AGENT_MOST_REFUSALS)
        record(state, &(AgentEvent){.act = "overflow",
                                    arena_printf(&arena, "%" PRIu64 " more refusals",
                                                 refusals - AGENT_MOST_REFUSALS),
                                    "of these, only pushes were recorded one by one"});
    close_record(state);
    const char *count = arena_printf(&arena, "%" PRIu64, refusals);
    channel_send_outcome(state->channel, &(Strings){&count, 1}, &state->unrecorded);
    _exit(0);
}

bool supervisor_start(Arena *arena, Supervised agent, const char *command, const char *folder,
                      int *channel, Strings *environment, Error *error)
{
    pid_t pid = process_fork_joined(0, channel);
    if (pid < 0)
        return error_set(error, "cannot start the supervisor: %m");
    if (pid == 0) {
        /* The monitor holds the lock, which is then free by the time that the command returns. */
        Workspace unlocked = *agent.workspace;
        workspace_close(&unlocked);
        void *shared = mmap(NULL, sizeof *unlocked.refusals, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        unlocked.refusals = mem_require(shared == MAP_FAILED ? NULL : shared);
        agent.workspace = &unlocked;
        supervise(&(State){agent, *channel, -1, -1}, command, folder);
    }
    return channel_receive_outcome(*channel, arena, GONE, environment, error);
}

bool supervisor_finish(int *channel, uint64_t *refusals, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Strings words;
    shutdown(*channel, SHUT_WR);
    bool whole = channel_receive_outcome(*channel, &arena, GONE, &words, error);
    fd_close(channel);
    if (whole)
        *refusals = strtoull(words.items[words.len - 1], NULL, 10);
    return whole ||
           error_set(error, "the agent ran, but its record is not whole: %s", error->message);
}
