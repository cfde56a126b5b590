#include "engine/base/folder.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/openat2.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

DIR *folder_open_real(const char *path)
{
    int fd = file_open_resolving(AT_FDCWD, path, O_RDONLY | O_DIRECTORY, RESOLVE_NO_SYMLINKS);
    if (fd < 0)
        return NULL;
    (void)fcntl(fd, F_SETFL, O_NOATIME);
    return fdopendir(fd);
}

const struct dirent *folder_next(DIR *folder)
{
    if (!folder)
        return NULL;
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry || !(text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..")))
            return entry;
    }
}

bool folder_is_unreachable(int cause)
{
    return cause == ENOENT || cause == ENOTDIR || cause == EACCES || cause == ELOOP ||
           cause == ENAMETOOLONG;
}

void folder_close(DIR **folder)
{
    int cause = errno;
    if (*folder)
        closedir(*folder);
    *folder = NULL;
    errno = cause;
}

Strings folder_matching(Arena *arena, const char *path, const char *glob)
{
    Strings paths = {0};
    AUTO_FOLDER DIR *folder = opendir(path);
    FOLDER_EACH (entry, folder)
        if (fnmatch(glob, entry->d_name, FNM_PERIOD) == 0)
            strings_printf(arena, &paths, "%s/%s", path, entry->d_name);
    return paths;
}

bool folder_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_has(const char *folder, const char *name)
{
    AUTO_FREE char *path = mem_printf("%s/%s", folder, name);
    return access(path, F_OK) == 0;
}

static bool make_or_find_folder(const char *path)
{
    if (mkdir(path, 0700) == 0)
        return true;
    struct stat status;
    if (errno != EEXIST || stat(path, &status) < 0)
        return false;
    errno = ENOTDIR;
    return S_ISDIR(status.st_mode);
}

bool folder_make(const char *path, Error *error)
{
    if (make_or_find_folder(path))
        return true;
    AUTO_ARENA Arena arena = {0};
    const char *parent = path_folder(&arena, path);
    if (errno == ENOENT && !text_equal(parent, path)) {
        if (!folder_make(parent, error))
            return false;
        if (make_or_find_folder(path))
            return true;
    }
    return error_set(error, "cannot make the folder %s: %m", path);
}

int folder_make_beneath(int top, const char *path)
{
    AUTO_FREE char *copy = mem_strdup(path);
    int folder = fcntl(top, F_DUPFD_CLOEXEC, 0);
    for (char *rest = copy, *part; folder >= 0 && (part = strsep(&rest, "/"));) {
        AUTO_CLOSE int above = folder;
        bool there = mkdirat(above, part, ACCESSPERMS) == 0 || errno == EEXIST;
        folder = there ? openat(above, part, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    }
    return folder;
}

int folder_lock(const char *path, int how)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, how)) < 0)
        fd_close(&fd);
    return fd;
}
