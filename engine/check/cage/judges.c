#include "engine/check/cage/judges.h"

#include "engine/base/text.h"
#include "engine/check/cage/ahead.h"
#include "engine/check/cage/mirror.h"
#include "engine/check/cage/usage.h"

#include <asm/ioctls.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

static int forbid(Call *call, const char *target)
{
    cage_refuse(cage_of(call), RULE_BIT(RULE_FORBIDDEN_SYSCALL),
                reports_caller(call, "/process", false), target);
    return EPERM;
}

int cage_unreadable(Call *call)
{
    if (errno == ENOENT || errno == EBADF || errno == ENAMETOOLONG)
        return errno;
    if (!notice_is_live(&call->notice))
        return EFAULT;
    return forbid(call,
                  arena_printf(&call->arena, "%s with unreadable arguments", call->row->name));
}

static int on_forbidden(Call *call)
{
    return forbid(call, call->row->name);
}

/* Libraries try new calls and fall back, so one that has no row is refused without blame. */
static int on_unknown(Call *call)
{
    cage_add(cage_of(call), RULE_HARMLESS_PROBE, 0,
             arena_printf(&call->arena, "system call %d", call->notice.call.nr), NULL);
    return ENOSYS;
}

/* The requests of ioctl, fcntl and prctl that the filter does not let through. */
static int on_control(Call *call)
{
    enum { SYSCALL_USER_DISPATCH = 59 };
    static const struct {
        const char *call;
        uint32_t request;
        const char *name;
    } forbidden[] = {
        {"ioctl", TIOCSTI, "TIOCSTI"},
        {"ioctl", TIOCLINUX, "TIOCLINUX"},
        {"ioctl", FIOSETOWN, "FIOSETOWN"},
        {"ioctl", SIOCSPGRP, "SIOCSPGRP"},
        {"fcntl", F_SETOWN, "F_SETOWN"},
        {"fcntl", F_SETOWN_EX, "F_SETOWN_EX"},
        {"prctl", PR_SET_DUMPABLE, "PR_SET_DUMPABLE"},
        {"prctl", PR_SET_SECCOMP, "PR_SET_SECCOMP"},
        {"prctl", PR_SET_PTRACER, "PR_SET_PTRACER"},
        {"prctl", PR_SET_MM, "PR_SET_MM"},
        {"prctl", SYSCALL_USER_DISPATCH, "PR_SET_SYSCALL_USER_DISPATCH"},
    };
    const char *name = call->row->name;
    uint32_t request = (uint32_t)call_argument(call, call->row->value);
    for (size_t i = 0; i < ARRAY_LEN(forbidden); i++)
        if (forbidden[i].request == request && text_equal(forbidden[i].call, name))
            return forbid(call, arena_printf(&call->arena, "%s %s", name, forbidden[i].name));
    if (!text_equal(name, "ioctl"))
        return EINVAL;
    /* From this answer alone do programs go on to copy the bytes. */
    return request == FICLONE || request == FICLONERANGE || request == FIDEDUPERANGE ? EOPNOTSUPP
                                                                                     : ENOTTY;
}

/* Address space that is only reserved costs nothing, unless it is shared. */
static int on_map(Call *call)
{
    Cage *cage = cage_of(call);
    uint64_t size = call_argument(call, call->row->value);
    bool writable = !call->row->flags || (call->flags & PROT_WRITE);
    uint64_t sharing = call->row->flags ? call_argument(call, call->row->flags + 1U) : 0;
    if ((sharing & MAP_SHARED) && (writable || (sharing & MAP_ANONYMOUS)))
        shared_memory_expect(&cage->arena, &cage->meter.shared, call->notice.thread, size);
    if (!writable || size <= usage_largest_request(&cage->policy->limits))
        return 0;
    meter_pass(&cage->meter, LIMIT_MEMORY);
    return ENOMEM;
}

static int on_foreign(Call *call)
{
    return forbid(call, "another system call ABI");
}

static void on_call(Call *call)
{
    Cage *cage = cage_of(call);
    if (cage->forking == call->notice.thread) /* so its fork is over */
        cage->forking = 0;
    if (cage->is_ahead && cage->stage == CAGE_STARTING)
        ahead_note_call(call);
}

static void on_visit(void *cage, const char *path)
{
    mirror_place(cage, path);
}

Observer cage_observer(const CageRequest *request)
{
    // clang-format off
    return (Observer){{
        [TOPIC_UNKNOWN] = on_unknown,                [TOPIC_FOREIGN] = on_foreign,
        [TOPIC_FORBIDDEN] = on_forbidden,            [TOPIC_OPEN] = files_judge_open,
        [TOPIC_PROBE] = files_judge_probe,           [TOPIC_MAKE] = files_judge_make,
        [TOPIC_REMOVE] = files_judge_remove,         [TOPIC_MOVE] = files_judge_move,
        [TOPIC_ATTRIBUTES] = files_judge_attributes, [TOPIC_INPUT] = files_judge_input,
        [TOPIC_SOCKET] = network_judge_socket,       [TOPIC_ADDRESS] = network_judge_address,
        [TOPIC_FORK] = processes_judge_fork,         [TOPIC_EXEC] = processes_judge_exec,
        [TOPIC_EXIT] = processes_judge_exit,         [TOPIC_AFFECT] = processes_judge_affect,
        [TOPIC_MAP] = on_map,                        [TOPIC_CONTROL] = on_control},
        on_call, .visit = request->project ? on_visit : NULL};
    // clang-format on
}
