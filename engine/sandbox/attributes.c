/* Changes to a file's size, mode, owner, times and extended attributes. Landlock does not govern
 * them, so none ever continues: the witness opens the file, asks the kernel where that very file
 * is, and changes it through the same descriptor. A path that is swapped meanwhile gains nothing.
 */
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/sandbox/walls.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <utime.h>

/* All that the call asks for is read first, with the witness's own rights. */
typedef struct {
    Call *call;
    const char *file; /* leads to the opened file itself, and no further */
    union {
        struct timespec exact[2];
        struct timeval fine[2];
        struct utimbuf coarse;
    } times;
    const char *name;
    char *data;
} Change;

static uint64_t value(const Call *call, unsigned offset)
{
    return call_argument(call, call->row->value + offset);
}

static bool removes(const Call *call)
{
    return strstr(call->row->name, "remove");
}

static bool read_change(Call *call, Change *change)
{
    pid_t thread = call->notice.thread;
    if (call->row->kind == CALL_TIMES && value(call, 0))
        return memory_read(thread, value(call, 0), &change->times,
                           text_equal(call->row->name, "utime") ? sizeof change->times.coarse
                                                                : sizeof change->times);
    if (call->row->kind != CALL_XATTR)
        return true;
    AUTO_BUF Buf name = {0};
    if (!memory_read_text(thread, value(call, 0), XATTR_NAME_MAX + 1, &name))
        return false;
    change->name = arena_strdup(&call->arena, buf_text(&name));
    size_t size = removes(call) ? 0 : value(call, 2);
    errno = E2BIG;
    return size <= XATTR_SIZE_MAX && (change->data = arena_alloc(&call->arena, size + 1)) &&
           (!size || memory_read(thread, value(call, 1), change->data, size));
}

static int set_times(const Change *change)
{
    const Call *call = change->call;
    if (!value(call, 0))
        return utimes(change->file, NULL);
    if (text_equal(call->row->name, "utimensat"))
        return utimensat(AT_FDCWD, change->file, change->times.exact, 0);
    return text_equal(call->row->name, "utime") ? utime(change->file, &change->times.coarse)
                                                : utimes(change->file, change->times.fine);
}

static int carry_out(void *context)
{
    const Change *change = context;
    const Call *call = change->call;
    const char *file = change->file;
    switch (call->row->kind) {
    case CALL_TRUNCATE:
        return truncate(file, (off_t)value(call, 0));
    case CALL_CHMOD:
        return chmod(file,
                     value(call, 0) & (call->plan->kind == PLAN_CHECK ? ACCESSPERMS : ALLPERMS));
    case CALL_CHOWN:
        return chown(file, (uid_t)value(call, 0), (gid_t)value(call, 1));
    case CALL_TIMES:
        return set_times(change);
    default:
        return removes(call) ? removexattr(file, change->name)
                             : setxattr(file, change->name, change->data, value(call, 2),
                                        (int)value(call, 3));
    }
}

/* A check's witness may be root, and is not under the check's limits. Gives an errno, or 0. */
static int exceeds_a_check(const Call *call)
{
    uid_t user = (uid_t)value(call, 0);
    gid_t group = (gid_t)value(call, 1);
    switch (call->row->kind) {
    case CALL_TRUNCATE:
        return (off_t)value(call, 0) > (off_t)call->plan->limits.file_size ? EFBIG : 0;
    case CALL_CHOWN:
        return (user == (uid_t)-1 || user == geteuid()) &&
                       (group == (gid_t)-1 || group == getegid())
                   ? 0
                   : EPERM;
    case CALL_XATTR:
        return ENOTSUP;
    default:
        return 0;
    }
}

Answer attributes_change(Call *call)
{
    const WatchedCall *row = call->row;
    if (!row->value) /* one of the newest spellings, from which programs fall back */
        return answer_return(ENOSYS);
    const Target *target = call_target(call, false);
    if (!target || target->fd < 0)
        return answer_return(target ? target->cause : errno);
    const char *path = fd_real_path(&call->arena, target->fd);
    /* `touch /dev/null` changes nothing that anyone reads. */
    if (row->kind == CALL_TIMES && text_equal(path, "/dev/null"))
        return answer_return(0);
    bool is_nameless =
        path && (*path != '/' || (!target->info.st_nlink && text_starts(path, "/memfd:")));
    if (!is_nameless &&
        (!path || !plan_is_writable(call->plan, path) || plan_is_secret(call->plan, path)))
        return answer_return(EACCES);
    if (row->kind == CALL_CHMOD && S_ISLNK(target->info.st_mode))
        return answer_return(ENOTSUP);
    int excess = call->plan->kind == PLAN_CHECK ? exceeds_a_check(call) : 0;
    Change change = {call, fd_path(&call->arena, target->fd)};
    if (excess || !read_change(call, &change) || !notice_is_live(&call->notice))
        return answer_return(excess ? excess : errno);
    return answer_result(deputy_act(call, carry_out, &change));
}
