#include "engine/shadow/contents.h"

#include "engine/base/copy.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

const char *contents_callers_path(const Place *place)
{
    return text_or_empty(place->node->is_released ? place->through : place->node->stored);
}

/* Another thread can swap the caller's descriptor for a real file's, so the file is held first. */
const char *contents_name(Arena *arena, Shadow *shadow, const Place *place)
{
    const char *path = contents_callers_path(place);
    if (!place->node->is_released)
        return path_base(path);
    fd_close(&shadow->held);
    shadow->held = open(path, O_PATH | O_CLOEXEC);
    struct stat info;
    return fstat(shadow->held, &info) == 0 && !info.st_nlink &&
                   tree_identify(shadow, &info) == place->node
               ? fd_path(arena, shadow->held)
               : "";
}

static bool is_same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* A write takes away the right to run as the file's owner. */
const struct stat *contents_stat(Shadow *shadow, const Place *place)
{
    AUTO_ARENA Arena arena = {0};
    Node *node = place->node;
    struct stat *info = &node->info, stored;
    if (!S_ISREG(info->st_mode) || !node->stored ||
        fstatat(shadow->store_fd, contents_name(&arena, shadow, place), &stored, 0) < 0)
        return info;
    if (stored.st_size != info->st_size || !is_same_time(stored.st_mtim, info->st_mtim)) {
        int line = node->line;
        tree_touch(shadow, node);
        node->line = line;
        info->st_mode &= ~tree_special_rights(node);
        info->st_size = stored.st_size;
        info->st_mtim = stored.st_mtim;
        info->st_ctim = stored.st_ctim;
    }
    if (node->seen || !node->origin)
        info->st_blocks = stored.st_blocks;
    return info;
}

/* Returns whether it is still the same file. */
static bool check_unchanged(Shadow *shadow, const Node *node, int real)
{
    const struct stat *seen = tree_seen(node);
    struct stat now = {0};
    bool is_same =
        fstat(real, &now) == 0 && now.st_dev == seen->st_dev && now.st_ino == seen->st_ino;
    if (!is_same || (S_ISREG(now.st_mode) &&
                     (now.st_size != seen->st_size || !is_same_time(now.st_mtim, seen->st_mtim))))
        tree_tell(shadow, SHADOW_INEXACT, node,
                  "was changed by another program during the rehearsal");
    errno = ESTALE;
    return is_same;
}

/* Not even the time of its last use is to change, which only its owner can ask. */
int contents_open_real(Shadow *shadow, Node *node, int flags)
{
    if (node->is_own || (!S_ISDIR(node->info.st_mode) && tree_is_secret(shadow, node))) {
        tree_tell(shadow, SHADOW_SECRET, node, NULL);
        errno = EACCES;
        return -1;
    }
    flags = (flags & (O_NONBLOCK | O_DIRECTORY)) |
            (tree_seen(node)->st_uid == shadow->user ? O_NOATIME : 0);
    int real = file_open_resolving(AT_FDCWD, node->origin, (unsigned)flags | O_NONBLOCK | O_NOCTTY,
                                   RESOLVE_NO_SYMLINKS);
    if (real < 0 && errno != EMFILE)
        tree_tell(shadow, SHADOW_INEXACT, node, "cannot be read as it really is");
    if (real >= 0 && (!check_unchanged(shadow, node, real) ||
                      (!(flags & (O_NONBLOCK | O_DIRECTORY)) && fcntl(real, F_SETFL, flags) < 0)))
        fd_close(&real);
    return real;
}

int contents_open(Shadow *shadow, const Place *place, int flags)
{
    AUTO_ARENA Arena arena = {0};
    return place->node->stored
               ? openat(shadow->store_fd, contents_name(&arena, shadow, place), flags | O_CLOEXEC)
               : contents_open_real(shadow, place->node, flags);
}

/* A copy must leave the disk some room. */
static bool has_room(Shadow *shadow, uint64_t size)
{
    enum { SMALL = 1 << 20, SPARE = 64 << 20 };
    struct statvfs disk;
    shadow->bytes_copied += size;
    return shadow->bytes_copied <= shadow->most_bytes &&
           (size < SMALL || fstatvfs(shadow->store_fd, &disk) < 0 ||
            size + SPARE <= (uint64_t)disk.f_bavail * disk.f_frsize);
}

int contents_store(Shadow *shadow, Node *node, bool emptied)
{
    if (node->stored)
        return 0;
    AUTO_CLOSE int real = emptied ? -1 : contents_open_real(shadow, node, 0);
    if (!emptied && real < 0)
        return errno;
    int cause = emptied || has_room(shadow, (uint64_t)node->info.st_blocks * S_BLKSIZE)
                    ? tree_store(shadow, node)
                    : ENOSPC;
    AUTO_CLOSE int copy = cause ? -1 : contents_open(shadow, &(Place){.node = node}, O_WRONLY);
    /* A file that is emptied keeps its attributes. */
    if (emptied && llistxattr(node->origin, NULL, 0) > 0 && !tree_is_secret(shadow, node))
        real = file_open_unnoticed(node->origin);
    if (copy < 0 || (!emptied && !copy_bytes(real, copy)) ||
        (real >= 0 && !copy_attributes(real, copy, "user.") && errno != ENOTSUP) ||
        futimens(copy, (struct timespec[]){node->info.st_atim, node->info.st_mtim}) < 0) {
        tree_tell(shadow, SHADOW_NO_ROOM, node, NULL);
        node->stored = NULL;
        return ENOSPC;
    }
    if (!emptied)
        check_unchanged(shadow, node, real);
    return 0;
}

bool contents_swap(Call *call, int theirs, const char *path, bool at_start)
{
    enum { OCTAL = 8 };
    const char *position = proc_field(&call->arena, call->notice.thread,
                                      arena_printf(&call->arena, "fdinfo/%d", theirs), "pos:");
    const char *flags = position ? strstr(position, "flags:") : NULL;
    if (!flags)
        return false;
    off_t offset = strtoll(position, NULL, 10);
    int old = (int)strtol(flags + strlen("flags:"), NULL, OCTAL);
    if ((at_start && offset) || (old & O_PATH))
        return true;
    AUTO_CLOSE int ours = open(path, (old & O_NONBLOCK) | O_CLOEXEC);
    return ours >= 0 && lseek(ours, offset, SEEK_SET) == offset &&
           notice_replace(&call->notice, theirs, ours, old & O_CLOEXEC);
}

/* Only the caller's descriptors can be swapped, and of two none would know the other's position. */
static bool redirect_readers(Call *call, const Node *node, pid_t process)
{
    Arena *arena = &call->arena;
    size_t found = 0;
    AUTO_FOLDER DIR *open_files = opendir(arena_printf(arena, "/proc/%d/fd", process));
    FOLDER_EACH (entry, open_files) {
        struct stat info;
        if (fstatat(dirfd(open_files), entry->d_name, &info, 0) < 0 ||
            info.st_ino != node->info.st_ino || info.st_dev != node->info.st_dev)
            continue;
        bool is_caller =
            access(arena_printf(arena, "/proc/%d/task/%d", process, call->notice.thread), F_OK) ==
            0;
        if (!is_caller || found++ ||
            !contents_swap(call, (int)strtol(entry->d_name, NULL, 10), node->stored, false))
            return false;
    }
    return !node->is_mapped || !strstr(proc_read(arena, process, "maps"), node->origin);
}

int contents_prepare_writing(Shadow *shadow, Call *call, Node *node, bool emptied)
{
    int cause = contents_store(shadow, node, emptied);
    if (cause)
        return cause;
    VEC_EACH (thread, &call->sandbox->threads)
        if (node->is_lent && thread->leads && !redirect_readers(call, node, thread->id))
            node->is_stale = true;
    node->is_lent = false;
    node->line = shadow->line;
    return 0;
}
