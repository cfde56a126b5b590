#include "engine/sandbox/follow.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"
#include "engine/sandbox/filter.h"
#include "engine/sandbox/redirect.h"
#include "engine/sandbox/registers.h"
#include "engine/sandbox/witness.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STEPS_WORTH_A_FILTER = 100 };

/* Where one half of /tmp or /dev/shm has been listed to its end, the other half follows. */
static void list_more(const Plan *plan, Tracee *thread, bool has_ended)
{
    AUTO_ARENA Arena arena = {0};
    const __u64 *args = thread->call.args;
    const char *folder =
        file_real_path(&arena, arena_printf(&arena, "/proc/%d/fd/%d", thread->id, (int)args[0]));
    const char *other =
        text_equal(folder, "/dev/shm") ? plan->shared_memory
        : folder && text_equal(folder, plan->own_tmp) && plan_is_readable(plan, "/tmp") ? "/tmp"
                                                                                        : NULL;
    if (other && !has_ended)
        thread->listed = 0;
    AUTO_CLOSE int fd = other && has_ended ? open(other, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    struct dirent64 entries[16];
    AUTO_BUF Buf more = {0};
    Registers registers;
    if (fd < 0 || lseek(fd, thread->listed, SEEK_SET) < 0)
        return;
    for (ssize_t size;
         !more.size && (size = getdents64(fd, entries, MIN(sizeof entries, args[2]))) > 0;)
        for (char *at = (char *)entries; at < (char *)entries + size;) {
            struct dirent64 *entry = (void *)at;
            if (lstat(path_join(&arena, folder, entry->d_name), &(struct stat){0}) < 0)
                buf_add(&more, at, entry->d_reclen);
            thread->listed = entry->d_off;
            at += entry->d_reclen;
        }
    if (registers_get(thread->id, &registers) &&
        memory_write_stopped(thread->id, args[1], more.data, more.size)) {
        RESULT(registers) = more.size;
        (void)registers_set(thread->id, &registers);
    }
}

static uint64_t count_filters(pid_t thread)
{
    return proc_sum(&(Processes){&thread, 1, 1}, "status", "\nSeccomp_filters:");
}

/* Two stops for every call are slow, so a busy process is given a filter that stops only those that
 * matter here. One that has put on a filter of its own might be killed for asking. */
static void offer_filter(Sandbox *sandbox, Tracee *thread, const struct seccomp_data *ended)
{
    if (thread->has_filter || ++thread->steps % STEPS_WORTH_A_FILTER ||
        count_filters(thread->id) != count_filters(PROC_SELF) + 1)
        return;
    AUTO_BUF Buf program = {0};
    filter_write_for_follower(&program);
    redirect_add_filter(sandbox, thread, ended, buf_bytes(&program));
}

static void at_start(Sandbox *sandbox, Tracee *thread, const struct __ptrace_syscall_info *info)
{
    thread->call =
        (struct seccomp_data){(int)info->entry.nr, info->arch, info->instruction_pointer};
    memcpy(thread->call.args, info->entry.args, sizeof thread->call.args);
    thread->has_filter |=
        thread->was_given_filter ||
        (info->op == PTRACE_SYSCALL_INFO_SECCOMP && info->seccomp.ret_data == FILTER_FOLLOWER_MARK);
    if (info->entry.nr == SYS_ptrace)
        sandbox->lack = "no debugger or LeakSanitizer could attach, since a command that makes a "
                        "name in /tmp or /dev/shm is traced";
}

/* A call that the witness does not see only looks, so it can be made again once it has failed. */
void follow_call(Sandbox *sandbox, Tracee *thread)
{
    struct __ptrace_syscall_info info = {0};
    (void)ptrace(PTRACE_GET_SYSCALL_INFO, thread->id, sizeof info, &info);
    if (info.op != PTRACE_SYSCALL_INFO_EXIT) {
        at_start(sandbox, thread, &info);
        return;
    }
    struct seccomp_data call = thread->call;
    const WatchedCall *row = filter_row(&call);
    if (call.nr == SYS_getdents64 && info.exit.rval >= 0)
        list_more(sandbox->plan, thread, !info.exit.rval);
    else if (info.exit.rval == -ENOENT && row->path)
        witness_retry(sandbox, &(Notice){-1, 0, thread->id, call});
    else if (info.exit.rval >= 0 && row->kind != CALL_FOREIGN &&
             info.instruction_pointer == call.instruction_pointer)
        offer_filter(sandbox, thread, &call);
    thread->call = (struct seccomp_data){0};
}

bool follow_steps(const Tracee *thread)
{
    return !thread->has_filter || thread->call.arch;
}
