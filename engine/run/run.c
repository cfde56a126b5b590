#include "engine/run/run.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/cage/scratch.h"
#include "engine/run/family.h"
#include "engine/run/grants.h"
#include "engine/run/steps.h"
#include "engine/run/watch.h"
#include "engine/walls/command_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long what the command left running has before SIGTERM, and from then until SIGKILL. The first
 * lets a filter such as a script's `tee` write its last lines. */
enum { GRACE_MS = 300 };

/* The witness acts for the command, and must have no right over files that it lacks. */
enum { WITNESS_CAPABILITIES = STEPS_CAPABILITIES | 1 << CAP_SYS_PTRACE };

typedef struct {
    const RunRequest *request;
    Relay *relay;
    Watch watch;
    Scratch scratch;
    Ruleset ruleset;
    Steps steps;
    Descriptors inherited;
    pid_t command; /* 0 once it is reaped */
} Keeper;

static Strings environment(Keeper *keeper)
{
    Arena *arena = keeper->watch.arena;
    const RunBoundary *boundary = &keeper->watch.run->boundary;
    const Enclosure *enclosure = keeper->request->enclosure;
    Strings all = {0};
    if (enclosure)
        strings_add_all(arena, &all, &enclosure->environment);
    for (char **entry = environ; !enclosure && *entry; entry++) {
        const char *name = arena_copy(arena, *entry, strcspn(*entry, "="));
        if (!strings_contain(&boundary->scrubbed, name) && !text_equal(name, "IN_CAGE") &&
            !(boundary->private_tmp && text_equal(name, "TMPDIR")))
            VEC_PUSH(arena, &all, *entry);
    }
    VEC_PUSH(arena, &all, "IN_CAGE=1");
    if (boundary->private_tmp)
        VEC_PUSH(arena, &all, arena_printf(arena, "TMPDIR=%s", keeper->scratch.temp));
    VEC_PUSH(arena, &all, NULL);
    return all;
}

/* Beside the database is the one place that is sure to be writable and never allowed. */
static bool make_decoy(Keeper *keeper, Error *error)
{
    Watch *watch = &keeper->watch;
    const char *database = file_real_path(watch->arena, watch->policy->places.database);
    char *path = arena_printf(watch->arena, "%s-decoy-XXXXXX",
                              database ? database : watch->policy->places.database);
    AUTO_CLOSE int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return error_set(error, "cannot make the self-test's decoy %s: %m", path);
    keeper->steps.decoy = watch->decoy = path;
    return true;
}

/* Not even root keeps a capability there. The decoy is beside the database, which is closed. */
static bool build_enclosure(Keeper *keeper, Error *error)
{
    Watch *watch = &keeper->watch;
    const Enclosure *enclosure = watch->enclosure = keeper->request->enclosure;
    watch->run->boundary = (RunBoundary){.hide_secrets = true,
                                         .no_net = true,
                                         .writable = enclosure->writable,
                                         .hidden = enclosure->secrets};
    watch->writable = enclosure->writable;
    watch->streams = grants_streams(watch->arena, &enclosure->secrets);
    VEC_PUSH(watch->arena, &watch->streams, "/dev/zero");
    VEC_PUSH(watch->arena, &watch->streams, "/dev/full");
    keeper->steps.ruleset = &keeper->ruleset;
    keeper->steps.filter = COMMAND_OF_ENCLOSURE;
    keeper->steps.folder = enclosure->folder;
    if (!make_decoy(keeper, error) || !grants_enclose(&keeper->ruleset, watch->policy->landlock_abi,
                                                      enclosure, &watch->streams, error))
        return false;
    watch->run->landlock_abi = keeper->ruleset.abi;
    return setup_keep_capabilities(WITNESS_CAPABILITIES & ~STEPS_CAPABILITIES) ||
           error_set(error, "cannot drop privileges: %m");
}

static bool build_walls(Keeper *keeper, Error *error)
{
    Watch *watch = &keeper->watch;
    const RunBoundary *boundary = &watch->run->boundary;
    if (!make_decoy(keeper, error))
        return false;
    strings_add_all(watch->arena, &watch->writable, &boundary->writable);
    if (boundary->private_tmp)
        VEC_PUSH(watch->arena, &watch->writable, keeper->scratch.temp);
    Strings closed = {0};
    VEC_PUSH(watch->arena, &closed, watch->decoy);
    VEC_EACH (path, &boundary->hidden) {
        Strings *list = place_is_writable(watch, *path) ? &keeper->steps.covered : &closed;
        VEC_PUSH(watch->arena, list, *path);
    }
    if (keeper->steps.covered.len && watch->policy->namespaces == NAMESPACES_OFF)
        return error_set(error,
                         "%s lies inside an allowed folder, where only a mount namespace can hide "
                         "a file, and the policy has namespaces = off; allow only the folders that "
                         "it writes, or move the secret out",
                         keeper->steps.covered.items[0]);
    /* A mount does not cover a folder for a process that is in it already. */
    if (path_within_any(watch->run->folder, &keeper->steps.covered))
        return error_set(error,
                         "the working folder %s holds secrets, and cannot be hidden while it is "
                         "allowed; start in another folder",
                         watch->run->folder);
    keeper->steps.ruleset = &keeper->ruleset;
    keeper->steps.filter = (boundary->hide_secrets ? COMMAND_HIDES_SECRETS : 0) |
                           (boundary->no_net ? COMMAND_HAS_NO_NET : 0);
    watch->streams = grants_streams(watch->arena, &boundary->hidden);
    if (!grants_build(&keeper->ruleset, watch->policy->landlock_abi, &watch->writable,
                      &watch->streams, boundary->hide_secrets ? &closed : NULL, error))
        return false;
    watch->run->landlock_abi = keeper->ruleset.abi;
    return setup_keep_capabilities(WITNESS_CAPABILITIES | 1 << CAP_SYS_ADMIN) ||
           error_set(error, "cannot drop privileges: %m");
}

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

static bool prepare(Keeper *keeper, Error *error)
{
    const RunRequest *request = keeper->request;
    Arena *arena = keeper->watch.arena;
    if (!run_plan(request, arena, &keeper->watch.run->boundary, error) ||
        (request->private_tmp && !scratch_make(arena, INPUTS_SNIPPET_NAME, bytes_of(""),
                                               &(Inputs){0}, &keeper->scratch, error)) ||
        (!request->allow_all &&
         !(request->enclosure ? build_enclosure : build_walls)(keeper, error)))
        return error_set(error, "nothing was run: %s", error->message);
    keeper->inherited = grants_inherited(arena);
    Strings argv = {0};
    strings_add_all(arena, &argv, &request->argv);
    VEC_PUSH(arena, &argv, NULL);
    keeper->steps.argv = argv.items;
    keeper->steps.envp = environment(keeper).items;
    return true;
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
    bool started = prepare(&keeper, error) && start(&keeper, error);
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
