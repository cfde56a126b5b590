#include "engine/base/stamp.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

static const uint64_t second = 1000000000;

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * second + (uint64_t)time.tv_nsec;
}

FileStamp stamp_take(const char *path)
{
    struct stat info;
    if (stat(path, &info) < 0)
        return (FileStamp){0};
    return (FileStamp){info.st_dev, info.st_ino, (uint64_t)info.st_size, nanoseconds(info.st_ctim)};
}

bool stamp_holds(FileStamp stamp, const char *path)
{
    FileStamp now = stamp_take(path);
    return memcmp(&now, &stamp, sizeof now) == 0;
}

/* Files get their times from the coarse clock, and some file systems count in twos of seconds. */
bool stamp_is_wet(FileStamp stamp)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return stamp.changed_ns + (stamp.changed_ns % second ? 0 : 2 * second) >= nanoseconds(now);
}
