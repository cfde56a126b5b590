#include "engine/sandbox/steps.h"

#include "engine/base/file.h"
#include "engine/base/packet.h"
#include "engine/sandbox/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

typedef struct {
    const Sandbox *sandbox;
    const Plan *plan;
    pid_t launcher;
    int channel;
} Child;

static bool write_setting(const char *path, const char *text)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && fd_write_all(fd, bytes_of(text));
}

/* Not all memory can be metered. If the machine runs out, the kernel is to end the cage first. */
static bool leave_the_job(Child *child)
{
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    umask(child->plan->umask);
    (void)write_setting("/proc/self/oom_score_adj", "1000");
    return setsid() >= 0;
}

static bool follow_the_launcher(Child *child)
{
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == child->launcher;
}

static bool enter_folder(Child *child)
{
    return !child->plan->folder || chdir(child->plan->folder) == 0;
}

/* Some systems let the namespace be made and refuse its use, which writing the maps brings out. */
static bool enter_namespaces(Child *child)
{
    AUTO_FREE char *user = mem_printf("%u %u 1", geteuid(), geteuid());
    AUTO_FREE char *group = mem_printf("%u %u 1", getegid(), getegid());
    return !child->sandbox->namespaces ||
           (unshare(CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWIPC) == 0 &&
            write_setting("/proc/self/setgroups", "deny") &&
            write_setting("/proc/self/uid_map", user) &&
            write_setting("/proc/self/gid_map", group));
}

/* Its rights over files and its own processes, and none over the machine. */
uint32_t steps_capabilities(const Plan *plan)
{
    return plan->kind != PLAN_COMMAND || getuid()
               ? 0
               : 1 << CAP_CHOWN | 1 << CAP_DAC_OVERRIDE | 1 << CAP_FOWNER | 1 << CAP_FSETID |
                     1 << CAP_KILL | 1 << CAP_SETGID | 1 << CAP_SETUID | 1 << CAP_NET_BIND_SERVICE;
}

bool steps_keep_capabilities(uint32_t kept)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct had[_LINUX_CAPABILITY_U32S_3] = {0};
    if (kept && syscall(SYS_capget, &header, had) != 0)
        return false;
    struct __user_cap_data_struct left[_LINUX_CAPABILITY_U32S_3] = {
        {had[0].effective & kept, had[0].permitted & kept}};
    return syscall(SYS_capset, &header, left) == 0;
}

/* With no new privileges, not even root regains any at exec. */
static bool drop_privileges(Child *child)
{
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           steps_keep_capabilities(steps_capabilities(child->plan));
}

static bool enforce_landlock(Child *child)
{
    return landlock_enforce(child->sandbox->ruleset.fd);
}

/* Never above the limit that the user already has. */
static bool limit(int resource, rlim_t value)
{
    struct rlimit now;
    if (getrlimit(resource, &now) < 0)
        return false;
    now.rlim_cur = now.rlim_max = value < now.rlim_max ? value : now.rlim_max;
    return setrlimit(resource, &now) == 0;
}

enum { STREAMS = 3 };

/* All other descriptors close at the exec. */
static bool arrange_streams(Child *child)
{
    int streams[STREAMS];
    if ((child->channel = fcntl(child->channel, F_DUPFD, STREAMS)) < 0)
        return false;
    for (int i = 0; i < STREAMS; i++)
        if ((streams[i] = fcntl(child->plan->standard_streams[i], F_DUPFD, STREAMS)) < 0)
            return false;
    for (int i = 0; i < STREAMS; i++)
        if (dup2(streams[i], i) < 0)
            return false;
    return close_range(STREAMS, ~0U, CLOSE_RANGE_CLOEXEC) == 0;
}

static bool arrange_handover(Child *child)
{
    enum { HANDOVER = SYSCALLS_HANDOVER_FD };
    if (!limit(RLIMIT_NOFILE, HANDOVER + 1) ||
        (child->channel != HANDOVER && dup3(child->channel, HANDOVER, O_CLOEXEC) < 0))
        return false;
    child->channel = HANDOVER;
    return close_range(STREAMS, HANDOVER - 1, 0) == 0 && limit(RLIMIT_NOFILE, HANDOVER);
}

static bool set_limits(Child *child)
{
    const ProcessLimits *limits = &child->plan->limits;
    /* One byte over, so that a file cut short at the limit can be told from one that fits. */
    if (!limit(RLIMIT_CORE, 0) || !limit(RLIMIT_FSIZE, limits->file_size + 1))
        return false;
    if (!limits->data_size)
        return true;
    /* This sets the size of each thread's stack. A snippet that recurses deeply may raise it. */
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) < 0)
        return false;
    stack.rlim_cur = PLAN_STACK < stack.rlim_max ? PLAN_STACK : stack.rlim_max;
    return limit(RLIMIT_CPU, limits->cpu_seconds) && setrlimit(RLIMIT_STACK, &stack) == 0 &&
           limit(RLIMIT_DATA, limits->data_size);
}

static bool report(const Child *child, StepReport news, int attached)
{
    return packet_send(child->channel, (Bytes){(const char *)&news, sizeof news}, attached, 0);
}

static bool load_filter(Child *child)
{
    if (child->plan->unwitnessed)
        return filter_load(child->sandbox->filter) == 0;
    AUTO_CLOSE int listener = filter_load(child->sandbox->filter);
    return listener >= 0 && report(child, (StepReport){STEP_LISTENING}, listener);
}

/* Whether a probe got the very answer that its wall gives. It leaves errno 0. */
static bool refused(long result, int answer)
{
    bool held = result < 0 && errno == answer;
    errno = 0;
    return held;
}

static bool probe_read(Child *child)
{
    return refused(open(child->plan->decoy, O_RDONLY | O_CLOEXEC), EACCES);
}

static bool probe_write(Child *child)
{
    return refused(open(child->plan->decoy, O_WRONLY | O_CLOEXEC), EACCES);
}

static bool probe_mode(Child *child)
{
    return refused(chmod(child->plan->decoy, 0600), EACCES);
}

/* Each of the rest would fail harmlessly if it reached the kernel, and with another errno. */
static bool probe_typing(Child *child)
{
    (void)child;
    return refused(ioctl(-1, TIOCSTI, "x"), EPERM);
}

static bool probe_connect(Child *child)
{
    struct sockaddr_un nowhere = {AF_UNIX, "\0cagecheck-probe"};
    int family = child->plan->network == NETWORK_NONE ? AF_INET : AF_UNIX;
    AUTO_CLOSE int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return refused(fd < 0 && child->plan->unwitnessed
                       ? fd
                       : connect(fd, (struct sockaddr *)&nowhere, sizeof nowhere),
                   EACCES);
}

static bool probe_signal(Child *child)
{
    return refused(kill(child->launcher, 0), EPERM);
}

static bool probe_exec(Child *child)
{
    const Plan *plan = child->plan;
    return refused(execve(plan->decoy, (char *const *)plan->argv, (char *const *)plan->envp),
                   EPERM);
}

static bool set_signals(Child *child)
{
    return (!child->plan->ignores_children || signal(SIGCHLD, SIG_IGN) != SIG_ERR) &&
           sigprocmask(SIG_SETMASK, &child->plan->signal_mask, NULL) == 0;
}

static bool start_program(Child *child)
{
    const Plan *plan = child->plan;
    environ = (char **)plan->envp;
    return report(child, (StepReport){STEP_READY}, -1) &&
           execvp(plan->argv[0], (char *const *)plan->argv) == 0;
}

enum {
    CHECK = 1 << PLAN_CHECK,
    REHEARSAL = 1 << PLAN_REHEARSAL,
    PROGRAMS = 1 << PLAN_COMMAND | 1 << PLAN_AGENT | REHEARSAL,
    WALLED = CHECK | PROGRAMS,
    ALL = WALLED | 1 << PLAN_NO_WALLS,
};

/* The file probes come before seccomp, so that Landlock itself answers them. */
static const struct {
    bool (*take)(Child *child);
    unsigned plans;
    const char *task;
    bool is_probe;
} steps[] = {
    {leave_the_job, CHECK | REHEARSAL, "start a session"},
    {follow_the_launcher, ALL & ~CHECK, "tie it to its witness"},
    {enter_folder, ALL, "enter its folder"},
    {enter_namespaces, CHECK, "enter user, network and IPC namespaces"},
    {drop_privileges, WALLED, "drop privileges"},
    {enforce_landlock, WALLED, "enforce Landlock"},
    {arrange_streams, CHECK | REHEARSAL, "arrange its streams"},
    {arrange_handover, CHECK, "arrange descriptors (ulimit -Hn must be above 1000)"},
    {probe_read, CHECK, "read outside", true},
    {probe_write, WALLED, "write outside", true},
    {probe_read, PROGRAMS, "read a secret", true},
    {set_limits, CHECK | REHEARSAL, "set resource limits"},
    {load_filter, WALLED, "load the seccomp filter"},
    {probe_mode, PROGRAMS, "change a mode outside", true},
    {probe_typing, PROGRAMS, "type into the terminal", true},
    {probe_connect, WALLED, "connect", true},
    {probe_signal, PROGRAMS, "signal outside", true},
    {probe_exec, CHECK, "start a program", true},
    {set_signals, ALL, "restore its signals"},
    {start_program, ALL, "start the program"},
};

static bool applies(const Plan *plan, size_t step)
{
    return (steps[step].plans & 1U << plan->kind) &&
           (steps[step].take != probe_read || !plan_reads_all(plan));
}

_Noreturn void steps_take(const Sandbox *sandbox, pid_t launcher, int channel)
{
    Child child = {sandbox, sandbox->plan, launcher, channel};
    size_t step = 0;
    while (!applies(child.plan, step) || steps[step].take(&child))
        step++;
    StepReport failure = {STEP_FAILED, (int)step, errno};
    fd_write_all(child.channel, (Bytes){(const char *)&failure, sizeof failure});
    _exit(1);
}

Strings steps_probes(Sandbox *sandbox)
{
    Strings probes = {0};
    for (size_t step = 0; step < ARRAY_LEN(steps); step++)
        if (steps[step].is_probe && applies(sandbox->plan, step))
            VEC_PUSH(&sandbox->arena, &probes, steps[step].task);
    return probes;
}

bool steps_explain(Sandbox *sandbox, StepReport report, Error *error)
{
    __auto_type step = &steps[report.step];
    errno = sandbox->cause = report.cause;
    if (step->is_probe)
        return error_set(error, "the self-test failed, for a probe could %s", step->task);
    if (step->take == start_program) {
        sandbox->failure = FAILED_AT_START;
        return error_set(error, "cannot start %s: %m", sandbox->plan->argv[0]);
    }
    if (step->take == load_filter && errno == EBUSY) {
        sandbox->failure = FAILED_AT_WITNESS;
        return error_set(error, "another sandbox already watches this process; a witness needs "
                                "CageCheck outside it, or WSL2's mirrored networking off");
    }
    if (step->take != enter_namespaces)
        return error_set(error, "cannot %s: %m", step->task);
    sandbox->failure = FAILED_AT_NAMESPACES;
    return error_set(
        error, "cannot %s (%m), which the policy requires; set namespaces = auto to do without",
        step->task);
}
