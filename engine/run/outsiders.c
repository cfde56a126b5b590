/* Calls of an enclosure that aim at a process. Each is decided by its registers alone. From ABI 6
 * Landlock stands behind the witness for signals. */
#include "engine/base/proc.h"
#include "engine/base/text.h"
#include "engine/run/family.h"
#include "engine/run/watch.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ABI_WITH_SCOPES = 6, IO_PRIORITY_OF_PROCESS = 1 };

/* The command's group holds the witness, and the rest of the user's pipeline. */
static int signal_many(Attempt *attempt, pid_t target, int number)
{
    pid_t caller = attempt->notice.thread, group = target ? -target : getpgid(caller);
    int cause = ESRCH;
    Processes all = proc_all(&attempt->arena);
    VEC_EACH (process, &all)
        if ((target == -1 ? *process != caller : getpgid(*process) == group) &&
            family_holds(*process))
            cause = kill(*process, number) == 0 ? 0 : errno;
    return cause;
}

Answer outsiders_affect(Attempt *attempt)
{
    const WatchedCall *row = attempt->row;
    pid_t process = (pid_t)attempt_argument(attempt, row->value);
    int detail = (int)attempt_argument(attempt, row->flags);
    bool signals = row->kind == CALL_SIGNAL;
    if (text_equal(row->name, "kill") && process <= 0)
        return attempt->watch->run->landlock_abi >= ABI_WITH_SCOPES
                   ? answer_continue()
                   : answer_return(signal_many(attempt, process, detail));
    bool is_one = signals || detail == (text_equal(row->name, "ioprio_set") ? IO_PRIORITY_OF_PROCESS
                                                                            : PRIO_PROCESS);
    if (is_one && (process == 0 || family_holds(process)))
        return answer_continue();
    if (is_one && (process < 0 || (kill(process, 0) < 0 && errno == ESRCH)))
        return answer_return(ESRCH);
    if (!signals || detail)
        refusals_add(attempt->watch, RULE_DESTRUCTIVE_CALL, signals ? "signal" : "adjust",
                     is_one ? arena_printf(&attempt->arena, "process %d", process)
                            : "a group of processes",
                     NULL);
    return answer_return(EPERM);
}

/* To the command such a call seems to be missing, from which most programs fall back. */
Answer outsiders_forbid(Attempt *attempt)
{
    const char *name = attempt->row->name;
    bool is_namespace = attempt->row->kind == CALL_CLONE || text_equal(name, "unshare");
    refusals_add(attempt->watch, RULE_FORBIDDEN_SYSCALL, "call",
                 is_namespace ? "a new user namespace" : name, NULL);
    return answer_return(is_namespace ? EPERM : ENOSYS);
}
