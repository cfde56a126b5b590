#include "engine/run/run.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/run/family.h"
#include "engine/run/keeper.h"
#include "engine/walls/command_calls.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long what the command left running has before SIGTERM, and from then until SIGKILL. The first
 * lets a filter such as a script's `tee` write its last lines. */
enum { GRACE_MS = 300 };

/* Serves the self-test. Returns true once the command has started, or with the step that failed. */
static bool await_start(Keeper *keeper, int channel, SetupReport *report)
{
    Watch *watch = &keeper->watch;
    for (;;) {
        struct pollfd events[] = {{channel, POLLIN}, {watch->listener, POLLIN}};
        (void)poll(events, ARRAY_LEN(events), -1);
        if (!events[0].revents) {
            if (events[1].revents & POLLIN)
                watch_serve(watch);
            continue;
        }
        if (setup_receive(channel, report, &watch->listener) != sizeof *report)
            return true;
        if (report->step >= 0)
            return false;
        notice_tune(watch->listener);
    }
}

static bool start(Keeper *keeper, Error *error)
{
    /* A signal that came before there was a command is to be passed on like any other. */
    relay_listen(keeper->relay);
    memset(keeper->relay->heard, 0, sizeof keeper->relay->heard);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0 ||
        (keeper->command = fork()) < 0)
        return error_set(error, "nothing was run: cannot start a process: %m");
    if (keeper->command == 0)
        steps_take(&keeper->steps, ends[1]);
    fd_close(&ends[1]);
    AUTO_CLOSE int channel = ends[0];
    SetupReport report;
    if (await_start(keeper, channel, &report))
        return true;
    waitpid(keeper->command, NULL, 0);
    fd_close(&keeper->watch.listener);
    const char *cause = steps_why_unwitnessed(report);
    if (cause && keeper->request->enclosure)
        return error_set(error, "nothing was run: no witness can listen, since %s", cause);
    if (!cause || (keeper->steps.filter & COMMAND_UNWITNESSED)) {
        keeper->watch.run->exit = steps_explain(report, &keeper->steps, error);
        return false;
    }
    keeper->request->warn(arena_printf(
        keeper->watch.arena,
        "no witness can listen, since %s. Landlock stands alone: refusals are not reported, and "
        "modes, owners and times outside can be changed",
        cause));
    keeper->steps.filter |= COMMAND_UNWITNESSED;
    return start(keeper, error);
}

/* Returns whether any child is left. */
static bool reap(Keeper *keeper)
{
    int status;
    pid_t child;
    while ((child = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED | __WALL)) > 0) {
        if (child != keeper->command)
            continue;
        if (WIFSTOPPED(status) || WIFCONTINUED(status)) {
            relay_mirror(keeper->relay, status);
            continue;
        }
        keeper->watch.run->exit = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
        keeper->command = 0;
    }
    return child == 0;
}

/* Waits for the next thing, and deals with it. Returns false once no child is left. */
static bool attend(Keeper *keeper, int timeout_ms)
{
    Relay *relay = keeper->relay;
    struct pollfd events[] = {
        {keeper->watch.listener, POLLIN}, {relay->signals, POLLIN}, {relay->channel, POLLIN}};
    (void)poll(events, ARRAY_LEN(events), timeout_ms);
    if (events[0].revents & POLLIN)
        watch_serve(&keeper->watch);
    else if (events[0].revents)
        fd_close(&keeper->watch.listener);
    if (!events[1].revents && !events[2].revents)
        return true;
    relay_listen(relay);
    if (events[2].revents && !relay_forward(relay, keeper->command)) {
        fd_close(&relay->channel);
        family_signal(SIGKILL);
    }
    return reap(keeper);
}

/* Of the streams, so that a reader sees their end when the command closes them, and of the right to
 * mount, which only the start needed. The report needs standard error. */
static void let_go(Keeper *keeper)
{
    AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    VEC_EACH (fd, &keeper->inherited)
        if (*fd != STDERR_FILENO)
            dup2(nothing, *fd);
    if (!keeper->request->allow_all && !setup_keep_capabilities(WITNESS_CAPABILITIES))
        family_signal(SIGKILL);
}

/* Returns whether any child is left. With `told`, each gets SIGTERM as it becomes an orphan. */
static bool give_grace(Keeper *keeper, Processes *told)
{
    for (int64_t deadline = clock_ms() + GRACE_MS, left = GRACE_MS;
         left > 0 && keeper->relay->channel >= 0; left = deadline - clock_ms()) {
        if (told)
            family_signal_once(SIGTERM, keeper->watch.arena, told);
        if (!attend(keeper, (int)left))
            return false;
    }
    return true;
}

static void supervise(Keeper *keeper)
{
    CommandRun *run = keeper->watch.run;
    let_go(keeper);
    int64_t started = clock_ms();
    bool any_left = true;
    while (keeper->command)
        any_left = attend(keeper, -1);
    run->ms = clock_ms() - started;
    if (!any_left || run->boundary.allow_all || !give_grace(keeper, NULL))
        return;
    Processes told = {0};
    give_grace(keeper, &told);
    run->left_running = told.len;
    family_end();
}

static void describe_walls(const Keeper *keeper)
{
    Arena *arena = keeper->watch.arena;
    CommandRun *run = keeper->watch.run;
    if (run->boundary.allow_all)
        return;
    VEC_PUSH(arena, &run->layers, "landlock");
    VEC_PUSH(arena, &run->layers, "seccomp");
    if (keeper->steps.covered.len)
        VEC_PUSH(arena, &run->layers, "namespaces");
    run->self_test = steps_probes(arena, &keeper->steps);
    run->witnessed = !(keeper->steps.filter & COMMAND_UNWITNESSED);
}

bool run_command(const RunRequest *request, Relay *relay, Arena *arena, CommandRun *result,
                 Error *error)
{
    const char *folder = file_real_path(arena, ".");
    *result =
        (CommandRun){request->argv, folder ? folder : "a deleted folder", .exit = RUN_NO_WALL};
    Keeper keeper = {request,
                     relay,
                     .watch = {arena, request->policy, result, .listener = -1, .door = -1},
                     .scratch.fd = -1,
                     .ruleset.fd = -1,
                     .steps = {.relay = relay, .keeper = getpid()}};
    bool started = keeper_prepare(&keeper, error) && start(&keeper, error);
    if (keeper.watch.decoy)
        unlink(keeper.watch.decoy);
    landlock_close(&keeper.ruleset);
    if (started) {
        keeper.watch.started = true;
        describe_walls(&keeper);
        supervise(&keeper);
        refusals_settle(&keeper.watch);
    }
    fd_close(&keeper.watch.listener);
    fd_close(&keeper.watch.door);
    scratch_remove(&keeper.scratch);
    return started;
}
