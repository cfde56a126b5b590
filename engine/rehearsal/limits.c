/* The limits of a rehearsal that the view does not keep by itself. They are polled. */
#include "engine/base/folder.h"
#include "engine/rehearsal/state.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/statvfs.h>

void limits_count_threads(Rehearsal *rehearsal)
{
    const Limits *limits = &rehearsal->request->limits;
    if (rehearsal->sandbox.threads.len <= MIN(limits->processes, limits->threads))
        return;
    uint64_t processes = 0;
    VEC_EACH (thread, &rehearsal->sandbox.threads)
        processes += thread->leads;
    if (processes > limits->processes)
        meter_pass(&rehearsal->meter, LIMIT_PROCESSES);
    else if (rehearsal->sandbox.threads.len - processes > limits->threads)
        meter_pass(&rehearsal->meter, LIMIT_THREADS);
}

/* The run ends while the user's other programs still have room. */
void limits_check_disk(Rehearsal *rehearsal)
{
    enum { LEAST_SPARE = 1 << 20, MOST_SPARE = 512 << 20, SPARE_PART = 20 };
    const Limits *limits = &rehearsal->request->limits;
    struct statvfs disk;
    if (fstatvfs(rehearsal->shadow.store_fd, &disk) < 0 || !disk.f_blocks)
        return;
    uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize;
    rehearsal->first_room = rehearsal->first_room ? rehearsal->first_room : room;
    if (room < MAX(MIN(rehearsal->first_room / SPARE_PART, MOST_SPARE), LEAST_SPARE))
        meter_pass(&rehearsal->meter, LIMIT_ROOM);
    /* Other programs use the disk too, so that only says when to count. */
    if (room + limits->disk >= rehearsal->first_room)
        return;
    uint64_t used = 0;
    AUTO_FOLDER DIR *store = opendir(rehearsal->request->store);
    FOLDER_EACH (entry, store) {
        struct stat info;
        if (fstatat(dirfd(store), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0)
            used += (uint64_t)info.st_blocks * S_BLKSIZE;
    }
    if (used > limits->disk)
        meter_pass(&rehearsal->meter, LIMIT_DISK);
}

void limits_poll(Rehearsal *rehearsal)
{
    AUTO_ARENA Arena arena = {0};
    Processes processes = {0};
    VEC_EACH (thread, &rehearsal->sandbox.threads)
        if (thread->leads)
            VEC_PUSH(&arena, &processes, thread->id);
    meter_poll(&rehearsal->meter, &rehearsal->arena, &processes);
    limits_check_disk(rehearsal);
}
