#include "engine/base/file.h"

#include "engine/base/clock.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

void fd_close(int *fd)
{
    int cause = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}

ssize_t fd_read_some(int fd, Buf *out)
{
    enum { PIECE = 64 * 1024 };
    ssize_t got = TEMP_FAILURE_RETRY(read(fd, buf_reserve(out, PIECE), PIECE));
    if (got > 0)
        buf_resize(out, out->size + (size_t)got);
    return got;
}

bool fd_read_all(int fd, size_t limit, Buf *out)
{
    for (size_t start = out->size; out->size - start <= limit;) {
        ssize_t got = fd_read_some(fd, out);
        if (got <= 0)
            return got == 0;
    }
    errno = EFBIG;
    return false;
}

static bool wait_for_any(struct pollfd *watched, size_t count, int64_t deadline)
{
    for (int64_t left; (left = deadline - clock_ms()) > 0;)
        if (poll(watched, count, (int)MIN(left, INT_MAX)) > 0)
            return true;
    errno = ETIMEDOUT;
    return false;
}

bool fd_wait(int fd, short events, int64_t deadline)
{
    return wait_for_any(&(struct pollfd){fd, events}, 1, deadline);
}

bool fd_read_by(int fd, int writer, int64_t deadline, size_t limit, Buf *out)
{
    /* poll looks in this order, so all that an ended writer wrote is seen with its end. */
    struct pollfd watched[] = {{writer, POLLIN}, {fd, POLLIN}};
    for (size_t start = out->size; out->size - start <= limit;) {
        if (!wait_for_any(watched, ARRAY_LEN(watched), deadline))
            return false;
        ssize_t got = watched[1].revents ? fd_read_some(fd, out) : 0;
        if (got <= 0)
            return got == 0;
    }
    errno = EFBIG;
    return false;
}

bool fd_write_all(int fd, Bytes bytes)
{
    for (size_t at = 0; at < bytes.size;) {
        ssize_t wrote = TEMP_FAILURE_RETRY(write(fd, bytes.data + at, bytes.size - at));
        if (wrote < 0)
            return false;
        at += (size_t)wrote;
    }
    return true;
}

bool fd_write_and_close(int fd, Bytes bytes)
{
    if (fd_write_all(fd, bytes))
        return close(fd) == 0;
    fd_close(&fd);
    return false;
}

int fd_in_memory(Bytes bytes)
{
    int fd = memfd_create("cagecheck", MFD_CLOEXEC);
    if (fd >= 0 && (!fd_write_all(fd, bytes) || lseek(fd, 0, SEEK_SET) != 0))
        fd_close(&fd);
    return fd;
}

char *fd_path(Arena *arena, int fd)
{
    return arena_printf(arena, "/proc/self/fd/%d", fd);
}

char *fd_real_path(Arena *arena, int fd)
{
    return file_read_link(arena, AT_FDCWD, fd_path(arena, fd));
}

bool file_read(const char *path, size_t limit, Buf *out, Error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd >= 0 && fd_read_all(fd, limit, out))
        return true;
    if (errno != EFBIG)
        return error_set(error, "cannot read %s: %m", path);
    AUTO_ARENA Arena arena = {0};
    return error_set(error, "%s is larger than the limit of %s", path, text_size(&arena, limit));
}

Bytes file_content(Arena *arena, const char *path, size_t limit)
{
    AUTO_BUF Buf content = {0};
    AUTO_ERROR Error unread = {0};
    return file_read(path, limit, &content, &unread) ? arena_bytes(arena, buf_bytes(&content))
                                                     : (Bytes){0};
}

/* Removes what was written of `draft`, and reports errno as the reason that `path` failed. */
static bool abandon(const char *draft, const char *path, Error *error)
{
    int cause = errno;
    unlink(draft);
    errno = cause;
    return error_set(error, "cannot write %s: %m", path);
}

bool file_create(const char *path, Bytes bytes, mode_t mode, Error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return error_set(error, "cannot write %s: %m", path);
    return fd_write_and_close(fd, bytes) || abandon(path, path, error);
}

const char *file_draft(Arena *arena, const char *path, Bytes bytes, mode_t mode, Error *error)
{
    char *draft = path_join(arena, path_folder(arena, path), ".cagecheck-XXXXXX");
    AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        error_set(error, "cannot write %s: %m", path);
    else if (fd_write_all(fd, bytes) && fchmod(fd, mode) == 0 && fsync(fd) == 0)
        return draft;
    else
        abandon(draft, path, error);
    return NULL;
}

bool file_publish(const char *draft, const char *path, bool overwrite, Error *error)
{
    return renameat2(AT_FDCWD, draft, AT_FDCWD, path, overwrite ? 0 : RENAME_NOREPLACE) == 0 ||
           abandon(draft, path, error);
}

bool file_save(const char *path, Bytes bytes, mode_t mode, bool overwrite, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *draft = file_draft(&arena, path, bytes, mode, error);
    return draft && file_publish(draft, path, overwrite, error);
}

mode_t file_usual_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

/* While anything on the machine is renamed, the kernel may ask for `..` to be tried again. */
int file_open_resolving(int folder, const char *path, uint64_t flags, uint64_t resolve)
{
    enum { TRIES = 64 };
    struct open_how how = {.flags = flags | O_CLOEXEC, .resolve = resolve};
    for (int tries = 1;; tries++) {
        int fd = (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
        if (fd >= 0 || errno != EAGAIN || tries == TRIES)
            return fd;
    }
}

int file_open_unnoticed(const char *path)
{
    const unsigned flags = O_RDONLY | O_NONBLOCK | O_NOCTTY;
    int fd = file_open_resolving(AT_FDCWD, path, flags | O_NOATIME, RESOLVE_NO_SYMLINKS);
    return fd < 0 && errno == EPERM
               ? file_open_resolving(AT_FDCWD, path, flags, RESOLVE_NO_SYMLINKS)
               : fd;
}

char *file_read_link(Arena *arena, int folder, const char *path)
{
    char text[PATH_MAX];
    ssize_t size = readlinkat(folder, path, text, sizeof text);
    return size < 0 ? NULL : arena_copy(arena, text, (size_t)size);
}

char *file_real_path(Arena *arena, const char *path)
{
    AUTO_FREE char *real = realpath(path, NULL);
    return arena_strdup(arena, real);
}
