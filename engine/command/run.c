#include "engine/command/run.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/command/own_tmp.h"
#include "engine/command/plan.h"
#include "engine/command/refusals.h"
#include "engine/sandbox/family.h"
#include "engine/sandbox/launcher.h"
#include "engine/sandbox/scratch.h"
#include "engine/sandbox/trace.h"
#include "engine/sandbox/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* How long what the command left running has before SIGTERM, and from then until SIGKILL. The first
 * lets a filter such as a script's `tee` write its last lines. */
enum { GRACE_MS = 300 };

/* The process that starts a command, witnesses it and ends it. */
typedef struct {
    const RunRequest *request;
    Relay *relay;
    Arena *arena;
    CommandRun *run;
    Plan plan;
    Sandbox sandbox;
    Refusals refusals;
    pid_t command; /* 0 once it is reaped */
} Monitor;

static int explain_exec(const Plan *plan, int cause, Error *error)
{
    const char *name = plan->argv[0];
    if ((errno = cause) != ENOENT && errno != ENOTDIR) {
        error_set(error, "cannot run %s: %m", name);
        return RUN_CANNOT_EXECUTE;
    }
    AUTO_ARENA Arena arena = {0};
    bool is_path = strchr(name, '/');
    if (is_path && access(plan->folder ? path_join(&arena, plan->folder, name) : name, F_OK) == 0)
        error_set(error, "cannot run %s: the interpreter that it names is not there", name);
    else if (is_path && plan->folder && *name != '/')
        error_set(error, "%s is not in the agent's clone; push it, or give its absolute path",
                  name);
    else
        error_set(error, "%s: command not found", name);
    return RUN_NOT_FOUND;
}

/* `lack` is why no witness can listen, once that is known. */
static bool start(Monitor *monitor, const char *lack, Error *error)
{
    /* A signal that came before there was a command is to be passed on like any other. */
    relay_listen(monitor->relay);
    memset(monitor->relay->heard, 0, sizeof monitor->relay->heard);
    Sandbox *sandbox = &monitor->sandbox;
    monitor->plan.signal_mask = monitor->relay->mask;
    monitor->plan.ignores_children = monitor->relay->child_ignored;
    monitor->plan.unwitnessed = lack;
    *sandbox = (Sandbox){&monitor->plan, &judges_of_command, &monitor->refusals};
    clock_gettime(CLOCK_REALTIME_COARSE, &monitor->refusals.started);
    if (sandbox_start(sandbox, error))
        return true;
    if (sandbox->failure == FAILED_AT_START) {
        monitor->run->exit = explain_exec(&monitor->plan, sandbox->cause, error);
        return false;
    }
    bool is_blind = sandbox->failure == FAILED_AT_WITNESS;
    if (!is_blind || monitor->plan.kind != PLAN_COMMAND || monitor->request->gateway || lack)
        return error_set(error, "nothing was run: %s%s", is_blind ? "no witness can listen: " : "",
                         error->message);
    lack = arena_strdup(monitor->arena, error->message);
    error_free(error);
    sandbox_close(sandbox);
    monitor->request->warn(arena_printf(
        monitor->arena,
        "no witness can listen: %s. Refusals are not reported, and Unix sockets and changes of "
        "mode, owner or times fail even where they are allowed",
        lack));
    return start(monitor, lack, error);
}

/* Returns whether any child is left. */
static bool reap(Monitor *monitor)
{
    int status;
    pid_t child;
    while ((child = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED | __WALL)) > 0) {
        if (trace_take(&monitor->sandbox, child, status) || child != monitor->command)
            continue;
        if (WIFSTOPPED(status) || WIFCONTINUED(status)) {
            relay_mirror(monitor->relay, status);
            continue;
        }
        monitor->run->exit = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
        monitor->command = 0;
    }
    return child == 0;
}

/* Waits for the next thing, and deals with it. Returns false once no child is left. */
static bool attend(Monitor *monitor, int timeout_ms)
{
    Relay *relay = monitor->relay;
    struct pollfd events[] = {
        {monitor->sandbox.listener, POLLIN}, {relay->signals, POLLIN}, {relay->channel, POLLIN}};
    (void)poll(events, ARRAY_LEN(events), timeout_ms);
    if (events[0].revents & POLLIN)
        witness_serve(&monitor->sandbox);
    else if (events[0].revents)
        fd_close(&monitor->sandbox.listener);
    if (!events[1].revents && !events[2].revents)
        return true;
    relay_listen(relay);
    if (events[2].revents && !relay_forward(relay, monitor->command)) {
        fd_close(&relay->channel);
        family_signal(SIGKILL);
    }
    return reap(monitor);
}

/* So that a reader sees the end of a stream when the command closes it. The report needs standard
 * error. */
static void let_go_of_streams(Arena *arena)
{
    AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    Descriptors inherited = run_inherited(arena);
    VEC_EACH (fd, &inherited)
        if (*fd != STDERR_FILENO)
            dup2(nothing, *fd);
}

/* Returns whether any child is left. With `told`, each gets SIGTERM as it becomes an orphan. */
static bool give_grace(Monitor *monitor, Processes *told)
{
    for (int64_t deadline = clock_ms() + GRACE_MS, left = GRACE_MS;
         left > 0 && monitor->relay->channel >= 0; left = deadline - clock_ms()) {
        if (told)
            family_signal_once(SIGTERM, monitor->arena, told);
        if (!attend(monitor, (int)left))
            return false;
    }
    return true;
}

static void supervise(Monitor *monitor)
{
    CommandRun *run = monitor->run;
    monitor->command = monitor->sandbox.leader;
    let_go_of_streams(monitor->arena);
    int64_t started = clock_ms();
    bool any_left = true;
    while (monitor->command)
        any_left = attend(monitor, -1);
    run->ms = clock_ms() - started;
    if (!any_left || run->boundary.allow_all || !give_grace(monitor, NULL))
        return;
    Processes told = {0};
    give_grace(monitor, &told);
    run->left_running = told.len;
    family_end();
}

/* Most commands can do without, as where /tmp cannot be written. */
static bool make_scratch(const RunRequest *request, Arena *arena, Scratch *scratch, Error *error)
{
    if (scratch_make_temp(arena, scratch, error))
        return true;
    scratch->temp = NULL;
    if (!request->private_tmp)
        error_free(error);
    return !request->private_tmp;
}

static void close_gateway(Monitor *monitor)
{
    Arena *arena = monitor->arena;
    Findings findings = {arena, monitor->request->policy};
    Traffic traffic;
    bool is_installer = monitor->request->enclosure;
    gateway_close(monitor->request->gateway, &findings, &traffic);
    /* pip takes a login that is refused for a package that is missing. */
    VEC_EACH (each, &traffic.requests)
        if (is_installer && (each->status == 401 || each->status == 403 || each->status >= 500))
            strings_printf(arena, &monitor->run->failures, "%s: The answer was %d.", each->url,
                           each->status);
    VEC_EACH (each, &findings.list) {
        if (each->rule == RULE_NETWORK_CONNECT)
            refusals_add(&monitor->refusals, each->rule, "connect", each->target, NULL);
        else
            strings_printf(arena, &monitor->run->failures, "%s: %s",
                           each->target ? each->target : "its hosts", each->message);
    }
}

bool run_start(const RunRequest *request, Relay *relay, Error *error)
{
    return (!request->gateway || gateway_start(request->gateway, error)) &&
           relay_start(relay, error);
}

bool run_command(const RunRequest *request, Relay *relay, Arena *arena, CommandRun *result,
                 Error *error)
{
    const char *folder = file_real_path(arena, ".");
    *result =
        (CommandRun){request->argv, folder ? folder : "a deleted folder", .exit = RUN_NO_WALL};
    Monitor monitor = {
        request, relay, arena, result,
        .refusals = {arena, request->policy, result, request->enclosure, request->gateway}};
    Scratch scratch = {.fd = -1}, apart = {.fd = -1};
    bool planned = run_boundary(request, arena, &result->boundary, error) &&
                   make_scratch(request, arena, &scratch, error) &&
                   run_make_plan(arena, request, &result->boundary, &scratch, &monitor.plan, error);
    bool is_open = planned && scratch.temp && plan_is_writable(&monitor.plan, scratch.root);
    if (is_open && !result->boundary.allow_all)
        own_tmp_plan_apart(arena, &apart, &monitor.plan);
    bool started = planned ? start(&monitor, NULL, error)
                           : error_set(error, "nothing was run: %s", error->message);
    if (monitor.plan.decoy)
        unlink(monitor.plan.decoy);
    if (started) {
        result->layers = sandbox_layers(arena, &monitor.sandbox);
        result->landlock_abi = monitor.sandbox.ruleset.abi;
        strings_add_all(arena, &result->self_test, &monitor.sandbox.self_test);
        result->witnessed = monitor.sandbox.listener >= 0;
        supervise(&monitor);
        if (is_open ? apart.fd >= 0 : scratch.temp != NULL)
            result->kept = own_tmp_keep(arena, is_open ? &apart : &scratch,
                                        !is_open && !request->private_tmp, RUN_MOST_NAMED);
        if (monitor.sandbox.lack && request->warn)
            request->warn(arena_printf(arena, "%s; use $TMPDIR, or --allow that folder",
                                       monitor.sandbox.lack));
    }
    sandbox_close(&monitor.sandbox);
    scratch_remove(&scratch);
    scratch_remove(&apart);
    if (request->gateway)
        close_gateway(&monitor);
    refusals_settle(&monitor.refusals);
    return started;
}
