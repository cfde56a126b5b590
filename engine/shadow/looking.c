/* Calls that change nothing. */
#include "engine/base/file.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"
#include "engine/shadow/calls.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/pidfd.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static Answer give(Call *call, const void *data, size_t size, int64_t result)
{
    return memory_write(&call->notice, call_argument(call, call->row->value), data, size)
               ? answer_value(result)
               : answer_return(EFAULT);
}

static struct statx_timestamp stamp_of(struct timespec time)
{
    return (struct statx_timestamp){time.tv_sec, (uint32_t)time.tv_nsec};
}

Answer looking_stat(Shadow *shadow, Call *call, Place *place)
{
    const Node *node = place->node;
    /* The kernel is quicker, where it holds the real file and says the same. */
    if (place->is_native && !node->seen && !node->stored && !*call_given(call, false))
        return answer_continue();
    struct stat info = *contents_stat(shadow, place);
    if (call->row->kind == CALL_STAT)
        return give(call, &info, sizeof info, 0);
    struct statx born = {0};
    if (call_argument(call, call->row->value - 1U) & STATX_BTIME)
        (void)statx(AT_FDCWD, node->origin ? node->origin : contents_callers_path(place),
                    (node->link ? AT_SYMLINK_NOFOLLOW : 0) | AT_NO_AUTOMOUNT, STATX_BTIME, &born);
    struct statx all = {.stx_mask = STATX_BASIC_STATS | (born.stx_mask & STATX_BTIME),
                        .stx_blksize = (uint32_t)info.st_blksize,
                        .stx_nlink = (uint32_t)info.st_nlink,
                        .stx_uid = info.st_uid,
                        .stx_gid = info.st_gid,
                        .stx_mode = (uint16_t)info.st_mode,
                        .stx_ino = info.st_ino,
                        .stx_size = (uint64_t)info.st_size,
                        .stx_blocks = (uint64_t)info.st_blocks,
                        .stx_atime = stamp_of(info.st_atim),
                        .stx_btime = born.stx_btime,
                        .stx_ctime = stamp_of(info.st_ctim),
                        .stx_mtime = stamp_of(info.st_mtim),
                        .stx_rdev_major = major(info.st_rdev),
                        .stx_rdev_minor = minor(info.st_rdev),
                        .stx_dev_major = major(info.st_dev),
                        .stx_dev_minor = minor(info.st_dev)};
    return give(call, &all, sizeof all, 0);
}

Answer looking_access(Shadow *shadow, Call *call, Place *place)
{
    int wanted = (int)call_argument(call, call->row->value);
    return answer_return(wanted & ~(R_OK | W_OK | X_OK) ? EINVAL
                                                        : tree_denies(shadow, place->node, wanted));
}

/* A link of /proc tells the node's name. */
Answer looking_read_link(Shadow *shadow, Call *call, Place *place)
{
    (void)shadow;
    const Node *node = place->node;
    const char *text = node->link;
    if (place->outside)
        text = arena_printf(&call->arena, "%s%s", tree_path(&call->arena, node),
                            node->info.st_nlink ? "" : " (deleted)");
    int room = (int)call_argument(call, call->row->value + 1U);
    if (!text || room <= 0)
        return answer_return(EINVAL);
    size_t size = MIN(strlen(text), (size_t)room);
    return give(call, text, size, (int64_t)size);
}

Answer looking_get_folder(Shadow *shadow, Call *call, Place *place)
{
    (void)shadow;
    const char *path = tree_path(&call->arena, place->node);
    size_t size = strlen(path) + 1;
    if (!place->node->info.st_nlink || size > call_argument(call, call->row->value + 1U))
        return answer_return(place->node->info.st_nlink ? ERANGE : ENOENT);
    return give(call, path, size, (int64_t)size);
}

/* The store's folder has only the names, and `find -inum` believes the numbers of a listing. Where
 * the caller's descriptor cannot be borrowed, as under Docker's filter, those stay the store's. */
static Answer list_with_numbers(Call *call, const Node *folder)
{
    enum { BUFFER = 2, ROOM = 3 };
    pid_t thread = call->notice.thread;
    const Tracee *caller = sandbox_thread(call->sandbox, thread);
    const char *first =
        caller && caller->leads ? NULL : proc_field(&call->arena, thread, "status", "\nTgid:");
    AUTO_CLOSE int process = pidfd_open(first ? (pid_t)strtol(first, NULL, 10) : thread, 0);
    AUTO_CLOSE int fd = pidfd_getfd(process, call_folder(call, false), 0);
    if (fd < 0 || call->notice.call.nr != SYS_getdents64 || !notice_is_live(&call->notice))
        return answer_continue();
    struct dirent64 entries[128];
    ssize_t size =
        getdents64(fd, entries, MIN(sizeof entries, (unsigned)call_argument(call, ROOM)));
    if (size <= 0)
        return answer_result((int)size);
    for (char *at = (char *)entries; at < (char *)entries + size;) {
        struct dirent64 *listed = (void *)at;
        const Entry *entry = map_get(&folder->entries, bytes_of(listed->d_name));
        const Node *node = entry                              ? entry->now
                           : text_equal(listed->d_name, "..") ? folder->folder
                                                              : folder;
        listed->d_ino = node ? node->info.st_ino : listed->d_ino;
        at += listed->d_reclen;
    }
    return memory_write(&call->notice, call_argument(call, BUFFER), entries, (size_t)size)
               ? answer_value(size)
               : answer_return(EFAULT);
}

/* A listing of the real folder that is under way goes on: what changes meanwhile may be missed by
 * any listing. The kernel lists the store's folder in the order that it would have used. */
Answer looking_list(Shadow *shadow, Call *call, Place *place)
{
    Node *folder = place->node;
    if (!S_ISDIR(folder->info.st_mode))
        return answer_continue();
    folder->is_listed = true;
    if (place->is_native && !folder->is_altered)
        return answer_continue();
    int cause = tree_mark(shadow, folder);
    if (!cause && place->is_native &&
        !contents_swap(call, call_folder(call, false), folder->stored, true))
        cause = EBADF;
    return cause ? answer_return(cause) : list_with_numbers(call, folder);
}

/* Those who opened a file before it came into the store lock another than those who did after. */
Answer looking_lock(Shadow *shadow, Call *call, Place *place)
{
    Node *node = place->node;
    int wanted = (int)call_argument(call, call->row->value);
    node->is_locked |= place->is_native;
    if (!node->is_locked || !node->stored || (wanted & LOCK_UN))
        return answer_continue();
    AUTO_CLOSE int other = place->is_native ? contents_open(shadow, place, O_RDONLY | O_NONBLOCK)
                                            : contents_open_real(shadow, node, 0);
    if (other >= 0 && flock(other, wanted | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        tree_tell(shadow, SHADOW_INEXACT, node,
                  "was changed between two locks, and so the second did not wait for the first");
    return answer_continue();
}

/* Only a file in the store tells of its changes. */
Answer looking_by_kernel(Shadow *shadow, Call *call, Place *place)
{
    Node *node = place->node;
    mode_t mode = node->info.st_mode;
    CallKind kind = call->row->kind;
    int cause = 0;
    if (kind == CALL_ENTER || (kind == CALL_OPEN && (call->flags & O_DIRECTORY)))
        cause = !S_ISDIR(mode) ? ENOTDIR : kind == CALL_ENTER ? tree_denies(shadow, node, X_OK) : 0;
    if (kind == CALL_WATCH)
        cause = S_ISDIR(mode)   ? tree_mark(shadow, node)
                : S_ISREG(mode) ? contents_store(shadow, node, false)
                                : 0;
    if (kind == CALL_WATCH && S_ISDIR(mode))
        tree_tell(shadow, SHADOW_INEXACT, node,
                  "was watched, and only new and removed names were told");
    if (cause || (!node->origin && (cause = tree_store(shadow, node))))
        return answer_return(cause);
    bool is_real = node->origin && (!node->stored || (S_ISDIR(mode) && kind != CALL_WATCH));
    if (!(is_real && place->is_native) && *call_given(call, false))
        call_aim(call, false, is_real ? node->origin : contents_callers_path(place));
    return answer_continue();
}
