#include "engine/sandbox/trace.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"
#include "engine/sandbox/follow.h"
#include "engine/sandbox/redirect.h"
#include "engine/sandbox/registers.h"
#include "engine/sandbox/restart.h"
#include "engine/sandbox/witness.h"

#include <errno.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FROM_SECCOMP = 1, AT_CALL = SIGTRAP | 0x80, MOST_AT_ONCE = 256, MOST_ROUNDS = 100 };

enum {
    WITH_CHILDREN = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE,
    FOR_REDIRECTS = WITH_CHILDREN | PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD,
    FOR_FOLLOWING = FOR_REDIRECTS | PTRACE_O_TRACESECCOMP,
};

static sigset_t only_children(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    return set;
}

static Tracee *enrol(Sandbox *sandbox, pid_t thread)
{
    if (!sandbox_thread(sandbox, thread))
        VEC_PUSH(&sandbox->arena, &sandbox->threads,
                 (Tracee){thread, syscall(SYS_tgkill, thread, thread, 0) == 0});
    return sandbox_thread(sandbox, thread);
}

static void forget(Sandbox *sandbox, pid_t id)
{
    Tracee *thread = sandbox_thread(sandbox, id);
    if (!thread)
        return;
    redirect_end(sandbox, thread, false);
    *thread = sandbox->threads.items[--sandbox->threads.len];
}

bool trace_all(Sandbox *sandbox)
{
    long options = sandbox->view ? FOR_REDIRECTS | PTRACE_O_EXITKILL : WITH_CHILDREN;
    sigset_t children = only_children();
    if ((sandbox->tracees = signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC)) < 0)
        return false;
    sigprocmask(SIG_BLOCK, &children, &sandbox->untraced_mask);
    if (!(sandbox->traces = ptrace(PTRACE_SEIZE, sandbox->leader, 0, options) == 0))
        trace_end(sandbox);
    else if (sandbox->view)
        enrol(sandbox, sandbox->leader);
    return sandbox->traces;
}

/* One that has a timer is held already. */
static bool hold(Sandbox *sandbox, pid_t thread)
{
    if (sandbox_thread(sandbox, thread))
        return false;
    (void)ptrace(PTRACE_SEIZE, thread, 0, (long)FOR_FOLLOWING);
    return ptrace(PTRACE_INTERRUPT, thread, 0, 0) == 0 && enrol(sandbox, thread);
}

bool trace_follow(Sandbox *sandbox, pid_t thread)
{
    bool found = hold(sandbox, thread);
    sandbox->follows |= found;
    sandbox->traces |= found;
    for (int round = 0; found && round < MOST_ROUNDS; round++) {
        AUTO_ARENA Arena arena = {0};
        Processes all = proc_all(&arena);
        found = false;
        VEC_EACH (process, &all) {
            AUTO_FOLDER DIR *threads =
                sandbox_holds(sandbox, *process)
                    ? opendir(arena_printf(&arena, "/proc/%d/task", *process))
                    : NULL;
            FOLDER_EACH (each, threads)
                found |= hold(sandbox, (pid_t)strtol(each->d_name, NULL, 10));
        }
    }
    if (!sandbox_thread(sandbox, thread))
        sandbox->lack = "a process could not be traced, so it could make no name in /tmp, and look "
                        "at no file in /dev/shm by its name";
    return sandbox_thread(sandbox, thread);
}

void trace_end(Sandbox *sandbox)
{
    if (sandbox->tracees >= 0)
        sigprocmask(SIG_SETMASK, &sandbox->untraced_mask, NULL);
    fd_close(&sandbox->tracees);
}

/* The kernel wakes a process's first thread for a signal, and Python counts on that. But one that
 * stops at each call is quicker to take it. */
static bool pass_to_first(pid_t thread, const siginfo_t *signal)
{
    AUTO_ARENA Arena arena = {0};
    unsigned long long bit = 1ULL << (signal->si_signo - 1);
    if (!(bit << 1 & (1 << SIGINT | 1 << SIGTERM | 1 << SIGHUP | 1 << SIGQUIT | 1 << SIGALRM)) ||
        signal->si_code < 0)
        return false;
    pid_t first =
        (pid_t)strtol(text_or_empty(proc_field(&arena, thread, "status", "Tgid:")), NULL, 10);
    const char *blocked = first == thread ? NULL : proc_field(&arena, first, "status", "SigBlk:");
    return blocked && !(strtoull(blocked, NULL, 16) & bit) &&
           !strstr(proc_read(&arena, first, "status"), "State:\tZ") &&
           tgkill(first, first, signal->si_signo) == 0;
}

/* Returns the signal that the thread is to get, or 0. */
static int at_signal(Sandbox *sandbox, pid_t thread, const siginfo_t *signal)
{
    Registers registers;
    if (sandbox->follows && pass_to_first(thread, signal))
        return 0;
    if (!registers_get(thread, &registers))
        return signal->si_signo;
    bool is_trap = sandbox->plan->kind == PLAN_CHECK && signal->si_signo == SIGSYS &&
                   signal->si_code == FROM_SECCOMP;
    struct seccomp_data call = {is_trap ? signal->si_syscall : INTERRUPTED_CALL(thread, registers),
                                signal->si_arch};
    const unsigned long long *places[] = ARGUMENT_PLACES(registers);
    for (size_t at = 0; at < ARRAY_LEN(places); at++)
        call.args[at] = *places[at];
    if (is_trap) {
        Answer answer = witness_judge(sandbox, &(Notice){-1, 0, thread, call});
        if (answer.kind == ANSWER_DESCRIPTOR)
            close(answer.descriptor);
        RESULT(registers) = -(long)(answer.error ? answer.error : EPERM);
    } else if (restart_is_due(sandbox, thread, &call)) {
        START_AGAIN(registers);
    } else {
        return signal->si_signo;
    }
    bool is_set = registers_set(thread, &registers);
    return is_trap && is_set ? 0 : signal->si_signo;
}

static bool take_signal(Sandbox *sandbox, pid_t thread, int status)
{
    siginfo_t signal;
    if (!sandbox->traces || !WIFSTOPPED(status) ||
        ptrace(PTRACE_GETSIGINFO, thread, 0, &signal) < 0)
        return false;
    int event = status >> 16;
    bool stops_the_job = event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
    if (stops_the_job)
        ptrace(PTRACE_LISTEN, thread, 0, 0);
    else
        ptrace(sandbox->follows ? PTRACE_SYSCALL : PTRACE_CONT, thread, 0,
               (long)(event ? 0 : at_signal(sandbox, thread, &signal)));
    return !stops_the_job;
}

/* Each new thread is enrolled before it or its maker can make a call. */
static bool take_enrolled(Sandbox *sandbox, pid_t id, int status)
{
    if (!WIFSTOPPED(status)) {
        forget(sandbox, id);
        if (id == sandbox->leader) {
            sandbox->status = status;
            sandbox->leader = 0;
        }
        return false;
    }
    int event = status >> 16;
    unsigned long other = 0;
    if (event && event != PTRACE_EVENT_STOP && event != PTRACE_EVENT_SECCOMP)
        ptrace(PTRACE_GETEVENTMSG, id, 0, &other);
    /* A new one may have come and gone already. */
    if (event == PTRACE_EVENT_EXEC) {
        forget(sandbox, (pid_t)other);
        forget(sandbox, id);
    } else if (other && waitid(P_PID, (id_t)other, &(siginfo_t){0},
                               WEXITED | WNOHANG | WNOWAIT | __WALL) == 0) {
        bool inherits_filter = enrol(sandbox, id)->has_filter;
        enrol(sandbox, (pid_t)other)->has_filter |= inherits_filter;
    }
    Tracee *thread = enrol(sandbox, id);
    if (event == PTRACE_EVENT_SECCOMP) {
        if (!thread->redirect)
            follow_call(sandbox, thread);
        ptrace(PTRACE_SYSCALL, id, 0, 0);
        return true;
    }
    bool at_call = WSTOPSIG(status) == AT_CALL;
    if (!at_call && (event != PTRACE_EVENT_STOP || WSTOPSIG(status) != SIGTRAP)) {
        redirect_end(sandbox, thread, true);
        return take_signal(sandbox, id, status);
    }
    if (sandbox->follows && !at_call)
        (void)ptrace(PTRACE_SETOPTIONS, id, 0, (long)FOR_FOLLOWING);
    else if (sandbox->follows && !thread->redirect)
        follow_call(sandbox, thread);
    bool stops_again =
        redirect_advance(sandbox, thread, at_call) || (sandbox->follows && follow_steps(thread));
    ptrace(stops_again ? PTRACE_SYSCALL : PTRACE_CONT, id, 0, 0);
    return true;
}

bool trace_take(Sandbox *sandbox, pid_t thread, int status)
{
    if (WIFCONTINUED(status))
        return false;
    return (sandbox->follows ? take_enrolled : take_signal)(sandbox, thread, status);
}

void trace_kill_all(Sandbox *sandbox)
{
    VEC_EACH (thread, &sandbox->threads)
        kill(thread->id, SIGKILL);
    int status;
    for (pid_t id; sandbox->view && sandbox->traces &&
                   (id = TEMP_FAILURE_RETRY(waitpid(-1, &status, __WALL | __WNOTHREAD))) > 0;) {
        if (WIFSTOPPED(status))
            kill(id, SIGKILL);
        else
            take_enrolled(sandbox, id, status);
    }
}

/* A tracee's parent hears of its end only after the tracer. The leader is left for sandbox_end. */
void trace_serve(Sandbox *sandbox)
{
    struct signalfd_siginfo told;
    (void)!read(sandbox->tracees, &told, sizeof told);
    for (int served = 0; served < MOST_AT_ONCE; served++) {
        siginfo_t next = {0};
        int status;
        if (sandbox->view) {
            pid_t id = waitpid(-1, &status, WNOHANG | __WALL | __WNOTHREAD);
            if (id <= 0)
                return;
            take_enrolled(sandbox, id, status);
            continue;
        }
        if (waitid(P_PGID, (id_t)sandbox->leader, &next, WEXITED | WNOHANG | WNOWAIT | __WALL) <
                0 ||
            !next.si_pid ||
            (next.si_pid == sandbox->leader && next.si_code != CLD_TRAPPED &&
             next.si_code != CLD_STOPPED))
            return;
        if (waitpid(next.si_pid, &status, WNOHANG | __WALL) > 0)
            trace_take(sandbox, next.si_pid, status);
    }
    (void)raise(SIGCHLD);
}
