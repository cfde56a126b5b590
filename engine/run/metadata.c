/* Changes to a file's size, mode, owner, times and attributes. Landlock does not govern them, so
 * none ever continues: the witness opens the file, asks the kernel where that very file is, and
 * changes it through the same descriptor. A path that is swapped meanwhile gains nothing. */
#include "engine/base/file.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"
#include "engine/run/watch.h"
#include "engine/walls/command_calls.h"

#include <asm/ioctls.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <utime.h>

/* `file` leads to the opened file itself, and no further. They return as a system call does. */
typedef int Change(Attempt *attempt, const char *file);

static uint64_t value(const Attempt *attempt, unsigned offset)
{
    return attempt_argument(attempt, attempt->row->value + offset);
}

static bool read_value(const Attempt *attempt, unsigned offset, void *out, size_t size)
{
    return !size || memory_read(attempt->notice.thread, value(attempt, offset), out, size);
}

static int set_size(Attempt *attempt, const char *file)
{
    return truncate(file, (off_t)value(attempt, 0));
}

static int set_mode(Attempt *attempt, const char *file)
{
    struct stat info;
    if (stat(file, &info) == 0 && S_ISLNK(info.st_mode)) {
        errno = ENOTSUP;
        return -1;
    }
    return chmod(file, (mode_t)value(attempt, 0));
}

static int set_owner(Attempt *attempt, const char *file)
{
    return chown(file, (uid_t)value(attempt, 0), (gid_t)value(attempt, 1));
}

static int set_times(Attempt *attempt, const char *file)
{
    union {
        struct timespec exact[2];
        struct timeval fine[2];
        struct utimbuf coarse;
    } times;
    bool coarse = text_equal(attempt->row->name, "utime");
    if (!value(attempt, 0))
        return utimes(file, NULL);
    if (!read_value(attempt, 0, &times, coarse ? sizeof times.coarse : sizeof times))
        return -1;
    if (attempt->row->kind == CALL_UTIMENS)
        return utimensat(AT_FDCWD, file, times.exact, 0);
    return coarse ? utime(file, &times.coarse) : utimes(file, times.fine);
}

static int set_attribute(Attempt *attempt, const char *file)
{
    AUTO_BUF Buf name = {0};
    if (!memory_read_text(attempt->notice.thread, value(attempt, 0), XATTR_NAME_MAX + 1, &name))
        return -1;
    if (strstr(attempt->row->name, "remove"))
        return removexattr(file, buf_text(&name));
    size_t size = value(attempt, 2);
    if (size > XATTR_SIZE_MAX) {
        errno = E2BIG;
        return -1;
    }
    char *data = arena_alloc(&attempt->arena, size + 1);
    return read_value(attempt, 1, data, size)
               ? setxattr(file, buf_text(&name), data, size, (int)value(attempt, 3))
               : -1;
}

typedef struct {
    const char *act;
    Change *change;
} Kind;

static Kind kind_of(const WatchedCall *row)
{
    if (row->kind == CALL_TRUNCATE)
        return (Kind){"truncate", set_size};
    if (row->kind == CALL_CHMOD)
        return (Kind){"change mode", set_mode};
    if (row->kind == CALL_CHOWN)
        return (Kind){"change owner", set_owner};
    return strstr(row->name, "utime") ? (Kind){"change times", set_times}
                                      : (Kind){"change attributes", set_attribute};
}

/* A pipe, a socket or a memory file is in no folder. */
static bool is_nowhere(const Place *place)
{
    return *place->path != '/' || (!place->info.st_nlink && text_starts(place->path, "/memfd:"));
}

static bool could_with_no_cage(const Place *place, Kind kind)
{
    bool owns = !geteuid() || place->info.st_uid == geteuid();
    if (kind.change == set_mode || kind.change == set_owner)
        return owns;
    bool writes = access(place->path, W_OK) == 0;
    return kind.change == set_size ? writes && S_ISREG(place->info.st_mode) : writes || owns;
}

static bool may_change(Attempt *attempt, const Place *place, Kind kind)
{
    Watch *watch = attempt->watch;
    bool hidden = place_is_hidden(watch, place);
    if (is_nowhere(place) || (!hidden && place_is_writable(watch, place->path)))
        return true;
    /* Allowing a link would allow what it leads to. */
    const char *allow = S_ISLNK(place->info.st_mode) ? place->folder : place->path;
    if (could_with_no_cage(place, kind) && !text_equal(place->path, watch->decoy))
        refusals_add(watch, hidden ? RULE_SECRET_PATH_READ : RULE_DESTRUCTIVE_CALL, kind.act,
                     place->path, hidden ? NULL : allow);
    return false;
}

/* The last of a line's four ids is the one for files. */
static unsigned file_id(const char *status, const char *label)
{
    unsigned long id = 0;
    char *rest = strstr(status, label) + strlen(label);
    for (int column = 0; column < 4; column++)
        id = strtoul(rest, &rest, 10);
    return (unsigned)id;
}

/* Under root the caller may have become another user, whose rights are then the ones that count.
 * Returns an errno, or 0. */
static int change_as_caller(Attempt *attempt, Kind kind, const char *file)
{
    if (geteuid())
        return kind.change(attempt, file) < 0 ? errno : 0;
    const char *status = proc_read(&attempt->arena, attempt->notice.thread, "status");
    if (!strstr(status, "\nGid:"))
        return EPERM;
    int group = setfsgid(file_id(status, "\nGid:"));
    int user = setfsuid(file_id(status, "\nUid:"));
    int cause = kind.change(attempt, file) < 0 ? errno : 0;
    setfsuid((uid_t)user);
    setfsgid((gid_t)group);
    return cause;
}

Answer metadata_change(Attempt *attempt)
{
    const WatchedCall *row = attempt->row;
    if (!row->value) /* one of the newest spellings, from which programs fall back */
        return answer_return(ENOSYS);
    Kind kind = kind_of(row);
    AUTO_PLACE Place place = {-1};
    bool follow = !row->no_follow && !(attempt_argument(attempt, row->flags) & AT_SYMLINK_NOFOLLOW);
    if (!place_of_call(attempt, false, follow, &place)) {
        int cause = errno == ENOSYS ? EPERM : errno;
        if (cause == EPERM && attempt->watch->started)
            refusals_add(attempt->watch, RULE_DESTRUCTIVE_CALL, kind.act,
                         "a file that a process kept the witness from seeing", NULL);
        return answer_return(cause);
    }
    if (place.fd < 0)
        return answer_return(place.cause);
    /* `touch /dev/null` changes nothing that anyone reads. */
    if (kind.change == set_times && text_equal(place.path, "/dev/null"))
        return answer_return(0);
    if (!may_change(attempt, &place, kind))
        return answer_return(EACCES);
    if (!notice_is_live(&attempt->notice))
        return answer_return(EINTR);
    if (kind.change == set_mode)
        refusals_note_change(attempt->watch, place.path);
    const char *file = fd_path(&attempt->arena, place.fd);
    return answer_return(change_as_caller(attempt, kind, file));
}

/* The requests of ioctl that the filter stops. None is carried out, inside or outside. */
Answer metadata_control(Attempt *attempt)
{
    Watch *watch = attempt->watch;
    unsigned request = attempt_argument(attempt, attempt->row->value) & IOCTL_NAME_MASK;
    int fd = (int)attempt_argument(attempt, 1);
    AUTO_PLACE Place place = {-1};
    if (fd < 0 ||
        !place_of_path(attempt, arena_printf(&attempt->arena, "/dev/fd/%d", fd), true, &place))
        return answer_return(EPERM);
    if (request == TIOCSTI || request == TIOCLINUX)
        refusals_add(watch, RULE_FORBIDDEN_SYSCALL, "type into", "the terminal", NULL);
    else if (place.fd >= 0)
        refusals_add(watch, RULE_DESTRUCTIVE_CALL, "change flags", place.path, NULL);
    return answer_return(EPERM);
}
