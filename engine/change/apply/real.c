#include "engine/change/apply/real.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/policy/places.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <unistd.h>

int real_open(const char *path)
{
    return file_open_resolving(AT_FDCWD, path, O_PATH | O_NOFOLLOW, RESOLVE_NO_SYMLINKS);
}

static int open_folder_of(const char *path)
{
    AUTO_FREE char *folder = mem_printf("%.*s", (int)(path_base(path) - path), path);
    return file_open_resolving(AT_FDCWD, folder, O_PATH | O_DIRECTORY, RESOLVE_NO_SYMLINKS);
}

bool real_look(const char *path, struct stat *info)
{
    AUTO_CLOSE int handle = real_open(path);
    return handle >= 0 && fstat(handle, info) == 0;
}

bool real_is_absent(int cause)
{
    return cause == ENOENT || cause == ENOTDIR || cause == ELOOP;
}

bool real_move(const char *from, const char *to)
{
    AUTO_CLOSE int source = open_folder_of(from);
    AUTO_CLOSE int target = source < 0 ? -1 : open_folder_of(to);
    if (target < 0)
        return false;
    if (renameat2(source, path_base(from), target, path_base(to), RENAME_NOREPLACE) == 0)
        return true;
    /* NFS and many FUSE file systems do not know the flag. */
    if (errno != EINVAL)
        return false;
    if (faccessat(target, path_base(to), F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        errno = EEXIST;
    return errno == ENOENT && renameat(source, path_base(from), target, path_base(to)) == 0;
}

bool real_link(const char *from, const char *to)
{
    AUTO_CLOSE int source = open_folder_of(from);
    AUTO_CLOSE int target = source < 0 ? -1 : open_folder_of(to);
    return target >= 0 && linkat(source, path_base(from), target, path_base(to), 0) == 0;
}

bool real_make(const char *path, const struct stat *info, const char *link)
{
    AUTO_CLOSE int folder = open_folder_of(path);
    const char *name = path_base(path);
    mode_t mode = (info->st_mode & S_IFMT) | S_IRUSR | S_IWUSR;
    if (folder < 0)
        return false;
    if (S_ISREG(mode)) {
        AUTO_CLOSE int fd = openat(folder, name, O_CREAT | O_EXCL | O_CLOEXEC, mode & ALLPERMS);
        return fd >= 0;
    }
    return (S_ISDIR(mode)   ? mkdirat(folder, name, S_IRWXU)
            : S_ISLNK(mode) ? symlinkat(link, folder, name)
                            : mknodat(folder, name, mode, info->st_rdev)) == 0;
}

bool real_remove(const char *path)
{
    AUTO_CLOSE int folder = open_folder_of(path);
    return (folder >= 0 &&
            (unlinkat(folder, path_base(path), 0) == 0 ||
             (errno == EISDIR && unlinkat(folder, path_base(path), AT_REMOVEDIR) == 0))) ||
           real_is_absent(errno);
}

bool real_set_mode(int handle, mode_t mode)
{
    AUTO_ARENA Arena arena = {0};
    return S_ISLNK(mode) || chmod(fd_path(&arena, handle), mode & ALLPERMS) == 0;
}

bool real_set_times(int handle, const struct stat *info)
{
    return utimensat(handle, "", (struct timespec[]){info->st_atim, info->st_mtim},
                     AT_EMPTY_PATH) == 0;
}

const char *real_database_of(Arena *arena, const char *path)
{
    return arena_copy(arena, path, (size_t)(places_journal_ending(path) - path));
}
