#include "engine/base/copy.h"

#include "engine/base/text.h"

#include <errno.h>
#include <linux/limits.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Between two file systems the kernel copies only with sendfile. */
static bool copy_range(int from, int to, off_t start, off_t end)
{
    while (start < end) {
        size_t size = (size_t)(end - start);
        ssize_t copied = copy_file_range(from, &start, to, &(off_t){start}, size, 0);
        if (copied < 0 && errno != ENOSPC && lseek(to, start, SEEK_SET) == start)
            copied = sendfile(to, from, &start, size);
        if (copied <= 0)
            return copied == 0;
    }
    return true;
}

bool copy_bytes(int from, int to)
{
    struct stat info;
    if (fstat(from, &info) < 0)
        return false;
    if (info.st_blocks * S_BLKSIZE >= info.st_size)
        return copy_range(from, to, 0, info.st_size);
    for (off_t start, end = 0; end < info.st_size && (start = lseek(from, end, SEEK_DATA)) >= 0;)
        if ((end = lseek(from, start, SEEK_HOLE)) <= start || !copy_range(from, to, start, end))
            return false;
    return ftruncate(to, info.st_size) == 0;
}

bool copy_attributes(int from, int to, const char *prefix)
{
    if (flistxattr(from, NULL, 0) <= 0)
        return true;
    AUTO_FREE char *names = mem_alloc(XATTR_LIST_MAX + 1);
    AUTO_FREE char *value = mem_alloc(XATTR_SIZE_MAX);
    ssize_t all = flistxattr(from, names, XATTR_LIST_MAX);
    for (const char *name = names; name < names + all; name += strlen(name) + 1) {
        ssize_t size =
            text_starts(name, prefix) ? fgetxattr(from, name, value, XATTR_SIZE_MAX) : -1;
        if (size >= 0 && fsetxattr(to, name, value, (size_t)size, 0) < 0)
            return false;
    }
    return true;
}

bool copy_is_same(int a, int b)
{
    enum { PIECE = 32768 };
    char ours[PIECE], theirs[PIECE];
    for (off_t at = 0;;) {
        ssize_t size = pread(a, ours, PIECE, at);
        if (size < 0 || pread(b, theirs, PIECE, at) != size ||
            memcmp(ours, theirs, (size_t)size) != 0)
            return false;
        if (!size)
            return true;
        at += size;
    }
}
