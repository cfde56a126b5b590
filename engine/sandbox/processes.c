/* Calls that start a process or aim at one. Each is decided by its registers alone. From ABI 6
 * Landlock stands behind the witness for signals. */
#include "engine/base/proc.h"
#include "engine/base/text.h"
#include "engine/sandbox/walls.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { IO_PRIORITY_OF_PROCESS = 1 };

Answer processes_fork(Call *call)
{
    return call->flags & (SYSCALLS_FOREIGN_CLONE | CLONE_UNTRACED) ? answer_return(EPERM)
                                                                   : answer_continue();
}

/* Landlock judges what is run. */
Answer processes_exec(Call *call)
{
    return call->plan->kind == PLAN_CHECK ? answer_return(EPERM) : answer_continue();
}

/* A command's group holds the witness, and the rest of the user's pipeline. */
static int signal_many(Call *call, pid_t target, int number)
{
    pid_t caller = call->notice.thread, group = target ? -target : getpgid(caller);
    int cause = ESRCH;
    Processes all = proc_all(&call->arena);
    VEC_EACH (process, &all)
        if ((target == -1 ? *process != caller : getpgid(*process) == group) &&
            sandbox_holds(call->sandbox, *process))
            cause = kill(*process, number) == 0 ? 0 : errno;
    return cause;
}

Answer processes_affect(Call *call)
{
    const WatchedCall *row = call->row;
    pid_t process = (pid_t)call_argument(call, row->value);
    int detail = (int)call->flags;
    bool signals = row->kind == CALL_SIGNAL;
    if (text_equal(row->name, "kill") && process <= 0) {
        bool to_own_group =
            call->plan->kind == PLAN_CHECK && (!process || process == -call->sandbox->leader);
        return to_own_group || call->sandbox->ruleset.abi >= LANDLOCK_ABI_SCOPES
                   ? answer_continue()
                   : answer_return(signal_many(call, process, detail));
    }
    bool is_one = signals || detail == (text_equal(row->name, "ioprio_set") ? IO_PRIORITY_OF_PROCESS
                                                                            : PRIO_PROCESS);
    if (is_one && (process == 0 || sandbox_holds(call->sandbox, process)))
        return answer_continue();
    if (is_one && (process < 0 || (kill(process, 0) < 0 && errno == ESRCH)))
        return answer_return(ESRCH);
    if (!signals || detail) /* signal 0 only asks */
        call_refused(call, RULE_DESTRUCTIVE_CALL, signals ? "signal" : "adjust",
                     is_one ? arena_printf(&call->arena, "process %d", process)
                            : "a group of processes");
    return answer_return(EPERM);
}

/* The requests of ioctl, fcntl and prctl that the filter stops. F_SETOWN aims signals. */
Answer processes_control(Call *call)
{
    pid_t owner = (pid_t)call_argument(call, call->row->value + 1U);
    bool sets_owner = text_equal(call->row->name, "fcntl") &&
                      (int)call_argument(call, call->row->value) == F_SETOWN;
    return sets_owner && (!owner || sandbox_holds(call->sandbox, owner)) ? answer_continue()
                                                                         : answer_return(EPERM);
}
