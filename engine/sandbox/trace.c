#include "engine/sandbox/trace.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/sandbox/filter.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FROM_SECCOMP = 1, RESTART_IF_ASKED = -512, RESTART_ALWAYS = -513, MOST_WAITING = 4096 };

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

/* A new setting begins with its interval. Timers are not inherited, so children go free. */
Answer trace_timer(Call *call)
{
    struct timespec interval = {0};
    pid_t caller = call->notice.thread;
    (void)memory_read(caller, call_argument(call, call->row->value), &interval, sizeof interval);
    AUTO_FOLDER DIR *threads = interval.tv_sec || interval.tv_nsec
                                   ? opendir(arena_printf(&call->arena, "/proc/%d/task", caller))
                                   : NULL;
    FOLDER_EACH (thread, threads)
        call->sandbox->traces |= ptrace(PTRACE_SEIZE, (pid_t)strtol(thread->d_name, NULL, 10), 0,
                                        (long)PTRACE_O_TRACECLONE) == 0;
    return answer_continue();
}

/* Gives the thread's entry, or one of zeros. */
static Notice stop_waiting(Sandbox *sandbox, pid_t thread)
{
    VEC_EACH (each, &sandbox->waiting) {
        Notice entry = *each;
        if (entry.thread == thread) {
            *each = sandbox->waiting.items[--sandbox->waiting.len];
            return entry;
        }
    }
    return (Notice){0};
}

/* A signal must still end a call that waits in the kernel: for a FIFO, a terminal or a server. */
void trace_note(Call *call, Answer answer)
{
    enum { MEMORY_DEVICES = 1 };
    Sandbox *sandbox = call->sandbox;
    if (!sandbox->traces)
        return;
    stop_waiting(sandbox, call->notice.thread);
    const struct stat *info = &call->targets[0].info;
    bool may_wait = call->row->kind == CALL_CONNECT || S_ISFIFO(info->st_mode) ||
                    (S_ISCHR(info->st_mode) && major(info->st_rdev) != MEMORY_DEVICES);
    if (answer.kind == ANSWER_CONTINUE && may_wait && sandbox->waiting.len < MOST_WAITING)
        VEC_PUSH(&sandbox->arena, &sandbox->waiting, call->notice);
}

static bool was_waiting(Sandbox *sandbox, pid_t thread, const struct seccomp_data *call)
{
    Notice last = stop_waiting(sandbox, thread);
    return last.thread && last.call.nr == call->nr &&
           memcmp(last.call.args, call->args, sizeof call->args) == 0;
}

/* The kinds that a filter stops with any arguments, or that never wait. */
static bool is_restarted(int number)
{
    CallKind kind = filter_native_row(number)->kind;
    return kind != CALL_UNKNOWN && kind != CALL_FORBIDDEN && kind != CALL_READ_STDIN &&
           kind != CALL_SENDTO && kind != CALL_SENDMSG && kind != CALL_CONTROL;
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
    } else if (is_restarted(call.nr) && !was_waiting(sandbox, thread, &call)) {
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
