#include "engine/sandbox/filter.h"

#include "engine/sandbox/landlock.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "filter.inc"

enum { X32_BIT = 0x40000000, WAIT_KILLABLE = 1 << 5 };

unsigned filter_choose(const Plan *plan, int landlock_abi)
{
    if (plan->kind == PLAN_CHECK)
        return prctl(PR_GET_SECCOMP, 0, 0, 0, 0) ? FILTER_NESTED_CHECK : FILTER_CHECK;
    if (plan->kind != PLAN_COMMAND)
        return plan->kind == PLAN_AGENT ? FILTER_AGENT : FILTER_REHEARSAL;
    return (plan_reads_all(plan) ? 0 : COMMAND_HIDES_SECRETS) |
           (plan->network == NETWORK_OPEN ? 0 : COMMAND_HAS_NO_NET) |
           (plan->unwitnessed ? COMMAND_UNWITNESSED : 0) |
           (landlock_abi >= LANDLOCK_ABI_SCOPES ? 0 : COMMAND_UNSCOPED);
}

int filter_load(unsigned filter)
{
    const struct sock_fprog *program = &filter_programs[filter];
    if (filter < FILTER_AGENT && (filter & COMMAND_UNWITNESSED))
        return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, program);
    /* From Linux 5.19, a signal cannot interrupt a call that the witness has taken up. */
    unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE, program);
    if (listener < 0 && errno == EINVAL)
        listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, program);
    return (int)listener;
}

void filter_write_for_follower(Buf *program)
{
    const struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    const struct sock_filter start[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, FILTER_ARCHITECTURE, 1, 0), allow,
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    buf_add(program, start, sizeof start);
    for (int number = 0; number < (int)ARRAY_LEN(filter_rows); number++) {
        const WatchedCall *row = filter_native_row(number);
        if (!row->path && number != SYS_getdents64 && number != SYS_ptrace)
            continue;
        /* libc's fstat is one of these with no path. */
        bool has_flags = (row->kind == CALL_STAT || row->kind == CALL_STATX) && row->flags;
        const struct sock_filter stop[] = {
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)number, 0, 4),
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                     has_flags ? offsetof(struct seccomp_data, args[row->flags - 1]) : 0),
            BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, has_flags ? AT_EMPTY_PATH : 0, 0, 1), allow,
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | FILTER_FOLLOWER_MARK)};
        buf_add(program, stop, sizeof stop);
    }
    buf_add(program, &allow, sizeof allow);
}

const WatchedCall *filter_native_row(int number)
{
    static const WatchedCall unknown = {.kind = CALL_UNKNOWN};
    if ((size_t)number >= ARRAY_LEN(filter_rows) || !filter_rows[number])
        return &unknown;
    return &syscalls_watched[filter_rows[number] - 1];
}

const WatchedCall *filter_row(const struct seccomp_data *call)
{
    static const WatchedCall foreign = {.kind = CALL_FOREIGN};
    bool is_native = call->arch == FILTER_ARCHITECTURE && (unsigned)call->nr < X32_BIT;
    return is_native ? filter_native_row(call->nr) : &foreign;
}
