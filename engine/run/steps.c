#include "engine/run/steps.h"

#include "engine/base/path.h"
#include "engine/run/run.h"
#include "engine/walls/command_calls.h"
#include "engine/walls/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    const Steps *plan;
    int channel;
} Child;

/* Over a file goes a device that cannot be opened, and over a folder an empty one. Landlock then
 * keeps every mount where it is. */
static bool cover(const char *path)
{
    enum { READ_ONLY_AND_NO_DEVICES = 0x1 | 0x4 };
    const uint64_t attributes[4] = {READ_ONLY_AND_NO_DEVICES}; /* a struct mount_attr */
    struct stat info;
    if (stat(path, &info) != 0) /* it lies in a folder that is covered already */
        return errno == ENOENT;
    if (S_ISDIR(info.st_mode))
        return mount("none", path, "tmpfs", MS_RDONLY, "mode=0") == 0;
    return mount("/dev/null", path, NULL, MS_BIND, NULL) == 0 &&
           syscall(SYS_mount_setattr, AT_FDCWD, path, 0, attributes, sizeof attributes) == 0;
}

/* In a user namespace root would lose its rights over other users' files. */
static bool enter_mount_namespace(void)
{
    return geteuid()
               ? setup_enter_namespaces(CLONE_NEWNS)
               : unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0;
}

static bool cover_secrets(const Child *child)
{
    if (child->plan->covered.len && !enter_mount_namespace())
        return false;
    VEC_EACH (path, &child->plan->covered)
        if (!cover(*path))
            return false;
    return true;
}

static bool drop_privileges(const Child *child)
{
    bool keeps = !getuid() && !(child->plan->filter & COMMAND_ENCLOSED);
    return setup_drop_privileges(keeps ? STEPS_CAPABILITIES : 0);
}

/* PATH is searched from here on, and it is the command's own that counts. */
static bool enter_folder(const Child *child)
{
    environ = (char **)child->plan->envp;
    return chdir(child->plan->folder) == 0;
}

static bool enforce_landlock(const Child *child)
{
    return landlock_enforce(child->plan->ruleset->fd);
}

static bool probe_write(const Child *child)
{
    return setup_refused(open(child->plan->decoy, O_WRONLY | O_CLOEXEC), EACCES);
}

static bool probe_read(const Child *child)
{
    return setup_refused(open(child->plan->decoy, O_RDONLY | O_CLOEXEC), EACCES);
}

static bool load_filter(const Child *child)
{
    int listener = filter_load_for_command(child->plan->filter);
    return listener >= 0 && ((child->plan->filter & COMMAND_UNWITNESSED) ||
                             setup_hand_over(child->channel, listener));
}

/* A witness that cannot read the path answers EPERM. */
static bool probe_mode(const Child *child)
{
    if (chmod(child->plan->decoy, 0600) == 0)
        errno = 0;
    return errno == EACCES;
}

/* If either of these two reached the kernel it would fail with EBADF. */
static bool probe_typing(const Child *child)
{
    (void)child;
    return setup_refused(ioctl(-1, TIOCSTI, "x"), EPERM);
}

static bool probe_connect(const Child *child)
{
    (void)child;
    return setup_refused((int)syscall(SYS_connect, -1, NULL, 0), EACCES);
}

/* Signal 0 only asks. */
static bool probe_signal(const Child *child)
{
    return setup_refused(kill(child->plan->keeper, 0), EPERM);
}

static bool follow_the_keeper(const Child *child)
{
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == child->plan->keeper &&
           relay_restore(child->plan->relay);
}

static bool start_command(const Child *child)
{
    const Steps *plan = child->plan;
    return execvpe(plan->argv[0], (char *const *)plan->argv, (char *const *)plan->envp) == 0;
}

/* The file probes come before seccomp, so that Landlock itself answers them. */
static const struct {
    bool (*run)(const Child *child);
    const char *task;
    bool is_probe, without_walls;
    unsigned only_for, not_for;
} table[] = {
    {cover_secrets, "mount over a secret"},
    {drop_privileges, "drop privileges"},
    {enforce_landlock, "enforce Landlock"},
    {probe_write, "write outside", true},
    {probe_read, "read a secret", true, .only_for = COMMAND_HIDES_SECRETS},
    {load_filter, "load the seccomp filter"},
    {probe_mode, "change a mode outside", true, .not_for = COMMAND_UNWITNESSED},
    {probe_typing, "type into the terminal", true},
    {probe_connect, "connect", true, .only_for = COMMAND_HAS_NO_NET},
    {probe_signal, "signal outside", true, .only_for = COMMAND_ENCLOSED},
    {follow_the_keeper, "restore its signals", .without_walls = true},
    {enter_folder, "enter its folder", .only_for = COMMAND_ENCLOSED},
    {start_command, "start the command", .without_walls = true},
};

static bool applies(const Steps *steps, int at)
{
    return (steps->ruleset || table[at].without_walls) && !(table[at].only_for & ~steps->filter) &&
           !(table[at].not_for & steps->filter);
}

_Noreturn void steps_take(const Steps *steps, int channel)
{
    const Child child = {steps, channel};
    int at = 0;
    while (!applies(steps, at) || table[at].run(&child))
        at++;
    setup_fail(channel, at);
}

Strings steps_probes(Arena *arena, const Steps *steps)
{
    Strings probes = {0};
    for (int at = 0; at < (int)ARRAY_LEN(table); at++)
        if (table[at].is_probe && applies(steps, at))
            VEC_PUSH(arena, &probes, table[at].task);
    return probes;
}

const char *steps_why_unwitnessed(SetupReport report)
{
    if (table[report.step].run == load_filter && report.cause == EBUSY)
        return "another sandbox already watches this process";
    if (table[report.step].run == probe_mode && report.cause == EPERM)
        return "this system lets no process read another's calls";
    return NULL;
}

static int explain_start(const Steps *steps, Error *error)
{
    const char *name = steps->argv[0];
    if (errno != ENOENT && errno != ENOTDIR) {
        error_set(error, "cannot run %s: %m", name);
        return RUN_CANNOT_EXECUTE;
    }
    AUTO_ARENA Arena arena = {0};
    bool is_path = strchr(name, '/');
    if (is_path && access(steps->folder ? path_join(&arena, steps->folder, name) : name, F_OK) == 0)
        error_set(error, "cannot run %s: the interpreter that it names is not there", name);
    else if (is_path && steps->folder && *name != '/')
        error_set(error, "%s is not in the agent's clone; push it, or give its absolute path",
                  name);
    else
        error_set(error, "%s: command not found", name);
    return RUN_NOT_FOUND;
}

int steps_explain(SetupReport report, const Steps *steps, Error *error)
{
    errno = report.cause;
    if (table[report.step].run == start_command)
        return explain_start(steps, error);
    if (table[report.step].run == cover_secrets)
        error_set(error,
                  "nothing was run: %s%s inside an allowed folder, where only a mount namespace "
                  "can hide a file, and that is not available (%m); allow only the folders that it "
                  "writes, move the secret out, or leave out --hide-secrets",
                  steps->covered.items[0], steps->covered.len > 1 ? " and others lie" : " lies");
    else if (table[report.step].is_probe)
        error_set(error, "nothing was run: the self-test failed, for a probe could %s",
                  table[report.step].task);
    else
        error_set(error, "nothing was run: cannot %s: %m", table[report.step].task);
    return RUN_NO_WALL;
}
