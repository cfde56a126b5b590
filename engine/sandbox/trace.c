#include "engine/sandbox/trace.h"

#include "engine/base/file.h"
#include "engine/sandbox/restart.h"
#include "engine/sandbox/witness.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FROM_SECCOMP = 1, RESTART_IF_ASKED = -512, RESTART_ALWAYS = -513 };

typedef struct user_regs_struct Registers;

/* On arm64 the kernel has decided on EINTR before a tracer is asked. */
#ifdef __x86_64__
#define ARGUMENTS(r)                                                                               \
    {                                                                                              \
        (r).rdi, (r).rsi, (r).rdx, (r).r10, (r).r8, (r).r9                                         \
    }
#define RESULT(r) (r).rax
#define INTERRUPTED_CALL(r) ((long)(r).rax == RESTART_IF_ASKED ? (int)(r).orig_rax : -1)
#else
#define ARGUMENTS(r)                                                                               \
    {                                                                                              \
        (r).regs[0], (r).regs[1], (r).regs[2], (r).regs[3], (r).regs[4], (r).regs[5]               \
    }
#define RESULT(r) (r).regs[0]
#define INTERRUPTED_CALL(r) (-1)
#endif

static sigset_t only_children(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    return set;
}

void trace_check(Sandbox *sandbox)
{
    const long all = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
    sigset_t children = only_children();
    if ((sandbox->tracees = signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC)) < 0)
        return;
    sigprocmask(SIG_BLOCK, &children, &sandbox->untraced_mask);
    if (!(sandbox->traces = ptrace(PTRACE_SEIZE, sandbox->leader, 0, all) == 0))
        trace_end(sandbox);
}

void trace_end(Sandbox *sandbox)
{
    if (sandbox->tracees >= 0)
        sigprocmask(SIG_SETMASK, &sandbox->untraced_mask, NULL);
    fd_close(&sandbox->tracees);
}

/* Returns the signal that the thread is to get, or 0. */
static int at_signal(Sandbox *sandbox, pid_t thread, const siginfo_t *signal)
{
    Registers registers;
    struct iovec all = {&registers, sizeof registers};
    if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &all) < 0 || all.iov_len != sizeof registers)
        return signal->si_signo;
    bool is_trap = sandbox->plan->kind == PLAN_CHECK && signal->si_signo == SIGSYS &&
                   signal->si_code == FROM_SECCOMP;
    struct seccomp_data call = {is_trap ? signal->si_syscall : INTERRUPTED_CALL(registers),
                                signal->si_arch, 0, ARGUMENTS(registers)};
    if (is_trap) {
        Answer answer = witness_judge(sandbox, &(Notice){-1, 0, thread, call});
        if (answer.kind == ANSWER_DESCRIPTOR)
            close(answer.descriptor);
        RESULT(registers) = -(long)(answer.error ? answer.error : EPERM);
    } else if (restart_is_due(sandbox, thread, &call)) {
        RESULT(registers) = RESTART_ALWAYS;
    } else {
        return signal->si_signo;
    }
    bool is_set = ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &all) == 0;
    return is_trap && is_set ? 0 : signal->si_signo;
}

bool trace_take(Sandbox *sandbox, pid_t thread, int status)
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
        ptrace(PTRACE_CONT, thread, 0, (long)(event ? 0 : at_signal(sandbox, thread, &signal)));
    return !stops_the_job;
}

/* A tracee's parent hears of its end only after the tracer. The leader is left for sandbox_end. */
void trace_serve(Sandbox *sandbox)
{
    enum { MOST_AT_ONCE = 256 };
    struct signalfd_siginfo told;
    (void)!read(sandbox->tracees, &told, sizeof told);
    for (int served = 0; served < MOST_AT_ONCE; served++) {
        siginfo_t next = {0};
        int status;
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
