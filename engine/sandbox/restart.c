#include "engine/sandbox/restart.h"

#include "engine/base/folder.h"
#include "engine/sandbox/filter.h"

#include <string.h>
#include <sys/file.h>
#include <sys/ptrace.h>
#include <sys/sysmacros.h>

enum { MOST_WAITING = 4096 };

/* A new setting begins with its interval. Timers are not inherited, so children go free. */
Answer restart_at_timer(Call *call)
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

/* A signal must still end a call that waits in the kernel: for a FIFO, a terminal, a lock or a
 * server. */
void restart_note(Call *call, Answer answer)
{
    enum { MEMORY_DEVICES = 1 };
    Sandbox *sandbox = call->sandbox;
    if (!sandbox->traces)
        return;
    stop_waiting(sandbox, call->notice.thread);
    const struct stat *info = &call->targets[0].info;
    bool locks = call->row->kind == CALL_LOCK &&
                 !(call_argument(call, call->row->value) & (LOCK_NB | LOCK_UN));
    bool may_wait = locks || call->row->kind == CALL_CONNECT || S_ISFIFO(info->st_mode) ||
                    (S_ISCHR(info->st_mode) && major(info->st_rdev) != MEMORY_DEVICES);
    if (answer.kind == ANSWER_CONTINUE && may_wait && sandbox->waiting.len < MOST_WAITING)
        VEC_PUSH(&sandbox->arena, &sandbox->waiting, call->notice);
}

/* Only the kinds that a filter stops with any arguments, or that never wait. */
bool restart_is_due(Sandbox *sandbox, pid_t thread, const struct seccomp_data *call)
{
    CallKind kind = filter_native_row(call->nr)->kind;
    if (kind == CALL_UNKNOWN || kind == CALL_FORBIDDEN || kind == CALL_READ_STDIN ||
        kind == CALL_SENDTO || kind == CALL_SENDMSG || kind == CALL_CONTROL ||
        (kind == CALL_LOCK && !sandbox->view))
        return false;
    Notice last = stop_waiting(sandbox, thread);
    return !last.thread || last.call.nr != call->nr ||
           memcmp(last.call.args, call->args, sizeof call->args) != 0;
}
