#include "engine/rehearsal/limits.h"

#include "engine/base/folder.h"
#include "engine/base/text.h"
#include "engine/rehearsal/judges.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/statvfs.h>

void limits_count_threads(Rehearsal *rehearsal)
{
    const Limits *limits = &rehearsal->request->limits;
    if (rehearsal->sandbox.threads.len <= MIN(limits->processes, limits->threads))
        return;
    AUTO_ARENA Arena arena = {0};
    uint64_t processes = 0;
    VEC_EACH (thread, &rehearsal->sandbox.threads)
        processes += thread->leads;
    if (processes > limits->processes)
        judges_pass_limit(rehearsal, RULE_PROCESS_LIMIT,
                          text_counted(&arena, limits->processes, "process", "processes"));
    else if (rehearsal->sandbox.threads.len - processes > limits->threads)
        judges_pass_limit(rehearsal, RULE_PROCESS_LIMIT,
                          text_counted(&arena, limits->threads, "thread", "threads"));
}

/* The run ends while the user's other programs still have room. */
void limits_check_disk(Rehearsal *rehearsal)
{
    enum { LEAST_SPARE = 1 << 20, MOST_SPARE = 512 << 20, SPARE_PART = 20 };
    AUTO_ARENA Arena arena = {0};
    const Limits *limits = &rehearsal->request->limits;
    struct statvfs disk;
    if (fstatvfs(rehearsal->shadow.store_fd, &disk) < 0 || !disk.f_blocks)
        return;
    uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize;
    rehearsal->first_room = rehearsal->first_room ? rehearsal->first_room : room;
    if (room < MAX(MIN(rehearsal->first_room / SPARE_PART, MOST_SPARE), LEAST_SPARE))
        judges_pass_limit(rehearsal, RULE_FILE_LIMIT, "the room on the disk");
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
        judges_pass_limit(rehearsal, RULE_FILE_LIMIT,
                          arena_printf(&arena, "%s in all", text_size(&arena, limits->disk)));
}

void limits_poll(Rehearsal *rehearsal, Stopwatch *stopwatch)
{
    AUTO_ARENA Arena arena = {0};
    const Limits *limits = &rehearsal->request->limits;
    Processes processes = {0};
    VEC_EACH (thread, &rehearsal->sandbox.threads)
        if (thread->leads)
            VEC_PUSH(&arena, &processes, thread->id);
    if (stopwatch_read(stopwatch, &processes, rehearsal->sandbox.listener) >=
        (int64_t)limits->time_ms)
        judges_pass_limit(rehearsal, RULE_TIME_LIMIT,
                          arena_printf(&arena, "%g s", (double)limits->time_ms / 1000));
    /* Forked workers share pages. Sharing them out is slow, so it is done only when it matters. */
    uint64_t memory = proc_sum(&processes, "status", "\nVmRSS:") * 1024;
    if (memory > limits->memory)
        memory = proc_sum(&processes, "smaps_rollup", "\nPss:") * 1024;
    rehearsal->result->run.peak_memory = MAX(rehearsal->result->run.peak_memory, memory);
    if (memory > limits->memory)
        judges_pass_limit(rehearsal, RULE_MEMORY_LIMIT, text_size(&arena, limits->memory));
    limits_check_disk(rehearsal);
}
