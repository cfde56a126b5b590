/* Changes to a file's size, mode, owner, times and extended attributes. Landlock does not govern
 * them, so none ever continues: the witness carries one out itself, inside the scratch folder. */
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/cage/meter.h"
#include "engine/cage/target.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static Answer result_of(int status)
{
    return answer_return(status < 0 ? errno : 0);
}

static Answer set_times(Call *call, const char *file)
{
    struct timespec times[2];
    uint64_t address = call_argument(call, call->row->value);
    if (address && !memory_read(call->notice.thread, address, times, sizeof times))
        return call_unreadable(call);
    return result_of(utimensat(AT_FDCWD, file, address ? times : NULL, 0));
}

/* The witness may be root. A file here can only ever keep the owner that it has. */
static Answer keep_owner(Call *call)
{
    uid_t user = (uid_t)call_argument(call, call->row->value);
    gid_t group = (gid_t)call_argument(call, call->row->value + 1U);
    bool same =
        (user == (uid_t)-1 || user == geteuid()) && (group == (gid_t)-1 || group == getegid());
    return answer_return(same ? 0 : EPERM);
}

static Answer carry_out(Call *call, const Target *target)
{
    AUTO_CLOSE int handle = scratch_open(&call->witness->scratch, target->real);
    if (handle <
        0) /* a descriptor can outlive its file's name, and then nothing is left to change */
        return answer_return(*target->given || errno != ENOENT ? errno : 0);
    /* This link leads to the very file that was opened, and no further. */
    const char *file = fd_path(&call->arena, handle);
    uint64_t value = call_argument(call, call->row->value);
    struct stat info;
    if (fstat(handle, &info) < 0 || (S_ISLNK(info.st_mode) && call->row->kind == CALL_CHMOD))
        return answer_return(ENOTSUP);

    switch (call->row->kind) {
    case CALL_TRUNCATE:
        call->witness->wrote = true;
        if ((off_t)value < 0 || value <= call->witness->policy->limits.file_size)
            return result_of(truncate(file, (off_t)value));
        meter_passed(call->witness, METER_FILE_SIZE);
        return answer_return(EFBIG);
    case CALL_CHMOD:
        return result_of(chmod(file, (mode_t)value & ACCESSPERMS));
    case CALL_CHOWN:
        return keep_owner(call);
    case CALL_UTIMENS:
        return set_times(call, file);
    default:
        return answer_return(ENOTSUP);
    }
}

Answer attributes_change(Call *call)
{
    Target target;
    Answer refusal;
    if (!target_find(call, false, target_follows(call), &target, &refusal))
        return refusal;
    int folder = call->row->folder ? (int)call_argument(call, call->row->folder) : AT_FDCWD;
    if (!*target.given && folder == AT_FDCWD)
        return answer_return(ENOENT);
    if (target.own_proc && text_starts(target.own_proc, "fd/")) /* a pipe or a memory file */
        return answer_return(0);
    int refused =
        target_judge(call, &target, ACCESS_DESTROY, false, target_caller(call, &target, false));
    if (refused || !target.inside)
        return answer_return(refused ? refused : EACCES);
    return carry_out(call, &target);
}
