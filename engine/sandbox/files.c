/* Opening, removing and linking. Landlock is the wall, so these continue unless it has a gap. */
#include "engine/base/file.h"
#include "engine/sandbox/walls.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

int files_reopen(int handle, uint64_t flags)
{
    AUTO_ARENA Arena arena = {0};
    int kept = (int)flags & ~(O_CREAT | O_EXCL | O_NOFOLLOW | O_ASYNC);
    return open(fd_path(&arena, handle), kept | O_NOCTTY | O_CLOEXEC);
}

bool files_identify(int handle, FileIdentity *identity)
{
    struct statx info = {0};
    if (statx(handle, "", AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &info) < 0)
        return false;
    uint64_t birth = (uint64_t)info.stx_btime.tv_sec << 30 | info.stx_btime.tv_nsec;
    *identity = (FileIdentity){makedev(info.stx_dev_major, info.stx_dev_minor), info.stx_ino,
                               info.stx_mask & STATX_BTIME ? birth : 0};
    return true;
}

/* A stand-in only adds to what the program has, so no lookup is spent where the observer made none.
 */
static const Target *looked_up(const Call *call, bool second)
{
    return call->targets[second].path ? &call->targets[second] : NULL;
}

Answer files_open(Call *call)
{
    const Plan *plan = call->plan;
    bool truncation_is_open = call->sandbox->ruleset.abi < LANDLOCK_ABI_TRUNCATION;
    /* Its flags are in memory, where they can change after a look. */
    if (call->row->kind == CALL_OPENAT2 &&
        (truncation_is_open || plan_is_apart(plan) || plan->guarded.len))
        return answer_return(ENOSYS);
    if (call->flags & O_PATH)
        return answer_continue();
    /* Landlock asks no right for the access mode 3, and before ABI 3 none for truncating. */
    uint64_t mode = call->flags & O_ACCMODE;
    if ((mode == O_ACCMODE && plan_is_apart(plan)) ||
        (truncation_is_open && (call->flags & O_TRUNC) && mode != O_WRONLY && mode != O_RDWR))
        return answer_return(EACCES);
    Answer answer =
        looked_up(call, false) ? stand_ins_open(call, call->targets) : answer_continue();
    return answer.kind == ANSWER_CONTINUE && opener_is_needed(call) ? opener_open(call) : answer;
}

Answer files_remove(Call *call)
{
    const char *shared = stand_ins_shared_memory(call, looked_up(call, false));
    return shared ? answer_result(unlink(shared)) : answer_continue();
}

/* A link in /dev/shm is how libc publishes a semaphore. */
Answer files_move(Call *call)
{
    const char *old = stand_ins_shared_memory(call, looked_up(call, false));
    const char *new = stand_ins_shared_memory(call, looked_up(call, true));
    return old && new ? answer_result(link(old, new)) : answer_continue();
}
