#include "engine/base/file.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/run/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* To the witness these names would mean the witness. */
static const char *as_meant(Attempt *attempt, const char *path)
{
    static const struct {
        const char *name, *entry;
    } own[] = {{"/proc/self", ""},      {"/proc/thread-self", ""}, {"/dev/fd", "/fd"},
               {"/dev/stdin", "/fd/0"}, {"/dev/stdout", "/fd/1"},  {"/dev/stderr", "/fd/2"}};
    for (size_t at = 0; at < ARRAY_LEN(own); at++)
        if (path_within(path, own[at].name))
            return arena_printf(&attempt->arena, "/proc/%d%s%s", attempt->notice.thread,
                                own[at].entry, path + strlen(own[at].name));
    return path;
}

/* For a file that is not there: the folder in which it would be made, also behind a link that
 * leads nowhere yet. */
static void find_folder(Arena *arena, int base, const char *path, bool follow, Place *place)
{
    char *name = arena_strdup(arena, path);
    for (int links = 0; links < MOST_LINKS; links++) {
        for (size_t size = strlen(name); size > 1 && name[size - 1] == '/'; size--)
            name[size - 1] = '\0';
        AUTO_CLOSE int fd =
            openat(base, path_folder(arena, name), O_PATH | O_DIRECTORY | O_CLOEXEC);
        const char *folder = fd >= 0 ? fd_real_path(arena, fd) : NULL;
        if (!folder)
            return;
        const char *link = follow ? file_read_link(arena, fd, path_base(name)) : NULL;
        if (!link) {
            place->folder = folder;
            place->path = path_join(arena, folder, path_base(name));
            return;
        }
        name = path_join(arena, folder, link);
    }
}

static bool find(Attempt *attempt, int folder, const char *path, bool follow, Place *place)
{
    Arena *arena = &attempt->arena;
    pid_t thread = attempt->notice.thread;
    const char *start = folder == AT_FDCWD ? arena_printf(arena, "/proc/%d/cwd", thread)
                                           : arena_printf(arena, "/proc/%d/fd/%d", thread, folder);
    AUTO_CLOSE int base = *path == '/' ? -1 : open(start, O_PATH | O_CLOEXEC);
    if (*path != '/' && base < 0) {
        errno = errno == ENOENT ? EBADF : EPERM;
        return false;
    }
    path = as_meant(attempt, path);
    place->fd = *path ? openat(base, path, O_PATH | O_CLOEXEC | (follow ? 0 : O_NOFOLLOW))
                      : fcntl(base, F_DUPFD_CLOEXEC, 0);
    if (place->fd >= 0 && fstat(place->fd, &place->info) == 0 &&
        (place->path = fd_real_path(arena, place->fd))) {
        place->folder = path_folder(arena, place->path);
        return true;
    }
    place->cause = errno;
    fd_close(&place->fd);
    if (place->cause == ENOENT)
        find_folder(arena, base, path, follow, place);
    if (!place->path) {
        const char *from = base >= 0 ? fd_real_path(arena, base) : NULL;
        place->path = path_normal(arena, path_join(arena, from ? from : "/", path));
    }
    return true;
}

bool place_of_call(Attempt *attempt, bool second, bool follow, Place *place)
{
    const WatchedCall *row = attempt->row;
    unsigned folder_at = second ? row->folder2 : row->folder;
    int folder = folder_at ? (int)attempt_argument(attempt, folder_at) : AT_FDCWD;
    uint64_t address = attempt_argument(attempt, second ? row->path2 : row->path);
    AUTO_BUF Buf path = {0};
    if (address && !memory_read_text(attempt->notice.thread, address, PATH_MAX, &path))
        return false;
    bool takes_empty = row->kind != CALL_OPEN && row->kind != CALL_RENAME &&
                       (attempt_argument(attempt, row->flags) & AT_EMPTY_PATH);
    if (!path.size && (address ? !takes_empty : folder == AT_FDCWD)) {
        errno = address ? ENOENT : EFAULT;
        return false;
    }
    return find(attempt, folder, buf_text(&path), follow, place);
}

bool place_of_path(Attempt *attempt, const char *path, bool follow, Place *place)
{
    return find(attempt, AT_FDCWD, path, follow, place);
}

bool place_is_writable(const Watch *watch, const char *path)
{
    return path_within_any(path, &watch->writable);
}

bool place_is_hidden(const Watch *watch, const Place *place)
{
    return path_within_any(place->path, &watch->run->boundary.hidden);
}

bool place_is_readable(const Watch *watch, const char *path)
{
    const Enclosure *enclosure = watch->enclosure;
    return !enclosure || place_is_writable(watch, path) ||
           path_deepest(path, &enclosure->readable) > path_deepest(path, &enclosure->closed);
}

bool place_is_about_a_process(const char *path)
{
    return fnmatch("/proc/[0-9]*", path, 0) == 0;
}

void place_close(Place *place)
{
    fd_close(&place->fd);
}
