/* Changes to a file's size, mode, owner, times and extended attributes. Landlock does not govern
 * them, so none ever continues: the witness opens the file, asks the kernel where that very file
 * is, and changes it through the same descriptor. A path that is swapped meanwhile gains nothing.
 */
#include "engine/sandbox/attributes.h"

#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/sandbox/walls.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

/* All that the call asks for is read first, with the witness's own rights. */
typedef struct {
    Call *call;
    const char *file; /* leads to the opened file itself, and no further */
    struct timespec times[2];
    Attribute attribute;
} Alteration;

static uint64_t value(const Call *call, unsigned offset)
{
    return call_argument(call, call->row->value + offset);
}

bool attributes_read_times(Call *call, struct timespec times[2])
{
    enum { SECOND = 1000000000, MICROSECOND = 1000 };
    long given[4] = {0, UTIME_NOW, 0, UTIME_NOW};
    bool is_coarse = text_equal(call->row->name, "utime"),
         is_exact = !value(call, 0) || text_equal(call->row->name, "utimensat");
    if (value(call, 0) && !memory_read(call->notice.thread, value(call, 0), given,
                                       sizeof given / (is_coarse ? 2 : 1)))
        return false;
    errno = EINVAL;
    for (size_t at = 0; at < 2; at++) {
        long part = given[2 * at + 1];
        if (is_coarse && !is_exact)
            times[at] = (struct timespec){given[at]};
        else if (part >= 0 && part < SECOND / (is_exact ? 1 : MICROSECOND))
            times[at] = (struct timespec){given[2 * at], part * (is_exact ? 1 : MICROSECOND)};
        else if (is_exact && (part == UTIME_NOW || part == UTIME_OMIT))
            times[at] = (struct timespec){0, part};
        else
            return false;
    }
    return true;
}

bool attributes_read_one(Call *call, Attribute *attribute)
{
    pid_t thread = call->notice.thread;
    AUTO_BUF Buf name = {0};
    if (!memory_read_text(thread, value(call, 0), XATTR_NAME_MAX + 1, &name))
        return false;
    *attribute = (Attribute){arena_strdup(&call->arena, buf_text(&name))};
    if (strstr(call->row->name, "remove"))
        return true;
    size_t size = attribute->size = value(call, 2);
    attribute->flags = (int)value(call, 3);
    errno = E2BIG;
    return size <= XATTR_SIZE_MAX && (attribute->data = arena_alloc(&call->arena, size + 1)) &&
           (!size || memory_read(thread, value(call, 1), attribute->data, size));
}

int attributes_set_one(const char *file, const Attribute *attribute)
{
    return attribute->data
               ? setxattr(file, attribute->name, attribute->data, attribute->size, attribute->flags)
               : removexattr(file, attribute->name);
}

bool attributes_is_only_a_mode(const Attribute *attribute)
{
    enum { HEADER = 4, ENTRY = 8 };
    return text_starts(attribute->name, "system.posix_acl_") &&
           attribute->size <= HEADER + 3 * ENTRY;
}

static int carry_out(void *context)
{
    const Alteration *change = context;
    const Call *call = change->call;
    const char *file = change->file;
    switch (call->row->kind) {
    case CALL_TRUNCATE:
        return truncate(file, (off_t)value(call, 0));
    case CALL_CHMOD:
        return chmod(file, value(call, 0) & (plan_is_apart(call->plan) ? ACCESSPERMS : ALLPERMS));
    case CALL_CHOWN:
        return chown(file, (uid_t)value(call, 0), (gid_t)value(call, 1));
    case CALL_TIMES:
        return utimensat(AT_FDCWD, file, change->times, 0);
    default:
        return attributes_set_one(file, &change->attribute);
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
    int excess = plan_is_apart(call->plan) ? exceeds_a_check(call) : 0;
    Alteration change = {call, fd_path(&call->arena, target->fd)};
    if (excess || (row->kind == CALL_TIMES && !attributes_read_times(call, change.times)) ||
        (row->kind == CALL_XATTR && !attributes_read_one(call, &change.attribute)) ||
        !notice_is_live(&call->notice))
        return answer_return(excess ? excess : errno);
    return answer_result(deputy_act(call, carry_out, &change));
}
