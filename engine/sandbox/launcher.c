/* The launcher's side of a start. The child's is in steps.c. */
#include "engine/sandbox/launcher.h"

#include "engine/base/file.h"
#include "engine/base/packet.h"
#include "engine/base/process.h"
#include "engine/sandbox/filter.h"
#include "engine/sandbox/steps.h"
#include "engine/sandbox/trace.h"
#include "engine/sandbox/walls.h"
#include "engine/sandbox/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CHECK_SET_UP_MS = 60000 };

/* Each end of the lifeline signals its owner when the other closes. Unlike a parent-death signal,
 * this reaches workers too. */
static bool tie_to_check(Sandbox *sandbox)
{
    if (pipe2(sandbox->lifeline, O_CLOEXEC) < 0)
        return false;
    for (int i = 0; i < 2; i++)
        if (fcntl(sandbox->lifeline[i], F_SETOWN, -sandbox->leader) < 0 ||
            fcntl(sandbox->lifeline[i], F_SETSIG, SIGKILL) < 0 ||
            fcntl(sandbox->lifeline[i], F_SETFL, O_ASYNC) < 0)
            return false;
    return (sandbox->ended = (int)syscall(SYS_pidfd_open, sandbox->leader, 0)) >= 0;
}

/* The child is a copy of this process, so it has something at the plan's address. */
static bool take_listener(Sandbox *sandbox, Error *error)
{
    char byte;
    if (!memory_read(sandbox->leader, (uintptr_t)sandbox->plan, &byte, 1) && errno != ESRCH) {
        sandbox->failure = FAILED_AT_WITNESS;
        return error_set(error, "this system lets no process read another's calls (%m); a witness "
                                "needs kernel.yama.ptrace_scope at 0 or 1, and process_vm_readv");
    }
    bool must_trace = sandbox->plan->kind == PLAN_REHEARSAL;
    if ((must_trace || sandbox->filter == FILTER_NESTED_CHECK) && !trace_all(sandbox) && must_trace)
        return error_set(error, "this system does not let the code be traced (%m); a rehearsal "
                                "needs ptrace, and cannot run under a debugger or strace -f");
    return true;
}

/* Until the program starts, the child is one thread of our own code. After its last report, its one
 * call is the exec, and in a check no other ever continues. */
static bool dispatch(Sandbox *sandbox, uint64_t kinds_seen, Error *error)
{
    const uint64_t probed = 1ULL << CALL_SOCKET | 1ULL << CALL_CONNECT | 1ULL << CALL_EXEC;
    if ((kinds_seen & probed) != probed)
        return error_set(error, "an outer seccomp filter answers network or program calls before "
                                "the witness can see them; run CageCheck outside that sandbox");
    Notice notice;
    if (notice_receive(sandbox->listener, &notice))
        notice_answer(&notice, answer_continue());
    return true;
}

/* The channel closes at the exec, and also if the child dies. Only its last report tells which. */
static bool await_start(Sandbox *sandbox, int channel, Error *error)
{
    bool is_check = sandbox->plan->kind == PLAN_CHECK, ready = false, listens = true;
    for (uint64_t kinds_seen = 0;;) {
        struct pollfd events[] = {{channel, POLLIN},
                                  {listens ? sandbox->listener : -1, POLLIN},
                                  {sandbox->tracees, POLLIN}};
        if (!TEMP_FAILURE_RETRY(poll(events, ARRAY_LEN(events),
                                     plan_is_apart(sandbox->plan) ? CHECK_SET_UP_MS : -1)))
            break;
        if (events[2].revents)
            trace_serve(sandbox);
        StepReport report;
        if (events[0].revents) {
            ssize_t got = packet_receive(channel, &report, sizeof report, &sandbox->listener);
            if (got == 0 && !listens)
                return true;
            if (got != (ssize_t)sizeof report)
                break;
            if (report.news == STEP_FAILED)
                return steps_explain(sandbox, report, error);
            if (report.news == STEP_LISTENING && !take_listener(sandbox, error))
                return false;
            ready = report.news == STEP_READY;
            if (ready && sandbox->view) /* which is to answer the exec too */
                return true;
            listens = is_check || !ready;
        } else if ((events[1].revents & POLLIN) && !ready) {
            kinds_seen |= 1ULL << witness_serve(sandbox);
        } else if (events[1].revents & POLLIN) {
            if (!dispatch(sandbox, kinds_seen, error))
                return false;
            listens = false;
        }
    }
    return error_set(error, "the caged process died or stalled while its walls were being built");
}

static bool attempt(Sandbox *sandbox, Error *error)
{
    bool is_check = sandbox->plan->kind == PLAN_CHECK;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_set(error, "cannot make a socket pair: %m");
    AUTO_CLOSE int channel = ends[0];
    /* An inherited SIG_IGN would throw the exit status away. */
    struct sigaction on_child;
    if (plan_is_apart(sandbox->plan) && sigaction(SIGCHLD, NULL, &on_child) == 0 &&
        on_child.sa_handler == SIG_IGN)
        (void)signal(SIGCHLD, SIG_DFL);
    if (is_check) {
        prctl(PR_GET_CHILD_SUBREAPER, &sandbox->was_subreaper);
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    }
    pid_t launcher = getpid();
    sandbox->failure = FAILED_AT_WALL;
    sandbox->leader = fork();
    if (sandbox->leader == 0)
        steps_take(sandbox, launcher, ends[1]);
    fd_close(&ends[1]);
    if (sandbox->leader < 0 || (is_check && !tie_to_check(sandbox)))
        error_set(error, "cannot start a process: %m");
    else if (await_start(sandbox, channel, error))
        return true;
    sandbox_end(sandbox);
    return false;
}

/* The witness acts for the program, and must have no right over files that it lacks. A check's
 * witness keeps its rights, and attributes.c makes up for that. */
static bool build_walls(Sandbox *sandbox, Error *error)
{
    const Plan *plan = sandbox->plan;
    if (!grants_build(&sandbox->ruleset, plan, error) || !opener_prepare(sandbox, error))
        return false;
    if (plan->unwitnessed && plan->guarded.len)
        return error_advise(error, REMEDY_SECRET,
                            "only a witness can hide %s, which lies in an allowed folder or has a "
                            "second name; allow less, or grant it",
                            plan->guarded.items[0]);
    if (plan->unwitnessed && sandbox->ruleset.abi < LANDLOCK_ABI_SCOPES)
        return error_set(error, "before Linux 6.12 only a witness can keep signals inside");
    sandbox->filter = filter_choose(plan, sandbox->ruleset.abi);
    sockets_prepare(sandbox);
    if (plan->kind == PLAN_REHEARSAL)
        return grants_confine_witness(plan, error);
    return plan->kind == PLAN_CHECK ||
           steps_keep_capabilities(steps_capabilities(plan) | 1 << CAP_SYS_PTRACE) ||
           error_set(error, "cannot drop privileges: %m");
}

bool sandbox_start(Sandbox *sandbox, Error *error)
{
    const Plan *plan = sandbox->plan;
    sandbox->listener = sandbox->ended = sandbox->tracees = sandbox->door = -1;
    sandbox->lifeline[0] = sandbox->lifeline[1] = sandbox->ruleset.fd = -1;
    sandbox->started_at = time(NULL);
    if (plan->kind != PLAN_NO_WALLS && !build_walls(sandbox, error))
        return false;
    sandbox->namespaces = plan->kind == PLAN_CHECK && plan->namespaces != NAMESPACES_OFF;
    sandbox->started = attempt(sandbox, error);
    if (!sandbox->started && sandbox->failure == FAILED_AT_NAMESPACES &&
        plan->namespaces == NAMESPACES_AUTO) {
        error_free(error);
        sandbox->namespaces = false;
        sandbox->started = attempt(sandbox, error);
    }
    if (sandbox->started) {
        sandbox->self_test = steps_probes(sandbox);
        notice_tune(sandbox->listener);
    }
    return sandbox->started;
}

/* The leader is not reaped yet, so its id cannot have passed to a stranger. It may not have made
 * its group yet. The group is reaped first, since a traced thread holds its process back. */
SandboxEnd sandbox_end(Sandbox *sandbox)
{
    trace_kill_all(sandbox);
    SandboxEnd end = {.status = sandbox->view ? sandbox->status : SIGKILL};
    bool is_check = sandbox->plan->kind == PLAN_CHECK, reaped = sandbox->leader <= 0;
    if (!reaped)
        kill(sandbox->leader, SIGKILL);
    if (!reaped && is_check) {
        kill(-sandbox->leader, SIGKILL);
        struct rusage usage;
        int status;
        for (pid_t gone;
             (gone = TEMP_FAILURE_RETRY(wait4(-sandbox->leader, &status, __WALL, &usage))) > 0;) {
            end.peak_memory = MAX(end.peak_memory, (uint64_t)usage.ru_maxrss * 1024);
            if (gone == sandbox->leader && !WIFSTOPPED(status)) {
                end.status = status;
                reaped = true;
            }
        }
    }
    if (!reaped)
        process_wait(sandbox->leader, &end.status);
    if (is_check)
        prctl(PR_SET_CHILD_SUBREAPER, sandbox->was_subreaper);
    trace_end(sandbox);
    fd_close(&sandbox->ended);
    fd_close(&sandbox->listener);
    fd_close(&sandbox->lifeline[0]);
    fd_close(&sandbox->lifeline[1]);
    sandbox->leader = 0;
    return end;
}

void sandbox_close(Sandbox *sandbox)
{
    if (!sandbox->started_at)
        return;
    VEC_EACH (terminal, &sandbox->terminals)
        fd_close(terminal);
    fd_close(&sandbox->listener);
    fd_close(&sandbox->door);
    landlock_close(&sandbox->ruleset);
    arena_free(&sandbox->arena);
}
