#include "engine/check/cage/usage.h"

#include "engine/base/folder.h"
#include "engine/base/subtree.h"
#include "engine/check/cage/access.h"
#include "engine/check/cage/mirror.h"

#include <sys/stat.h>

uint64_t usage_largest_request(const Limits *limits)
{
    return 4 * limits->memory;
}

/* Searching /proc is slow, and no process starts without the witness's word. So a census holds
 * until the next fork, unless one was under way as it was taken. */
static void take_census(Cage *cage)
{
    AUTO_ARENA Arena arena = {0};
    Processes all = proc_all(&arena);
    if (!all.len)
        return;
    cage->census.len = 0;
    VEC_EACH (process, &all)
        if (*process != cage->sandbox.leader && sandbox_holds(&cage->sandbox, *process))
            VEC_PUSH(&cage->arena, &cage->census, *process);
    cage->census_is_old = cage->forking != 0;
}

Processes usage_processes(Arena *arena, Cage *cage)
{
    if (cage->census_is_old)
        take_census(cage);
    Processes found = {0};
    VEC_PUSH(arena, &found, cage->sandbox.leader);
    VEC_EACH (process, &cage->census)
        if (sandbox_holds(&cage->sandbox, *process))
            VEC_PUSH(arena, &found, *process);
    return found;
}

void usage_note_fork(Cage *cage, pid_t thread)
{
    cage->forking = cage->forking ? -1 : thread;
    cage->census_is_old = true;
}

/* The limits are on what the snippet starts, so its first process and each process's first thread
 * are not counted. */
void usage_count_task(Cage *cage, bool thread)
{
    const Limits *limits = &cage->policy->limits;
    uint64_t *count = thread ? &cage->threads : &cage->processes;
    uint64_t limit = thread ? limits->threads : limits->processes;
    cage->forked |= !thread;
    if (++*count <= limit)
        return;
    AUTO_ARENA Arena arena = {0};
    Processes processes = usage_processes(&arena, cage);
    uint64_t threads = thread ? proc_sum(&processes, "status", "\nThreads:") : 0;
    *count = thread ? (threads > processes.len ? threads - processes.len : 0) + 1 : processes.len;
    if (*count > limit)
        meter_pass(&cage->meter, thread ? LIMIT_THREADS : LIMIT_PROCESSES);
}

typedef struct {
    Cage *cage;
    const char *folder;
    uint64_t files, bytes;
} Usage;

static void weigh(Usage *usage, uint64_t size)
{
    const Limits *limits = &usage->cage->policy->limits;
    usage->bytes += size;
    if (size > limits->file_size)
        meter_pass(&usage->cage->meter, LIMIT_FILE_SIZE);
    if (usage->bytes > limits->disk)
        meter_pass(&usage->cage->meter, LIMIT_DISK);
    if (++usage->files > limits->files)
        meter_pass(&usage->cage->meter, LIMIT_FILES);
}

static bool weigh_entry(const char *name, const struct stat *info, void *context)
{
    Usage *usage = context;
    AUTO_FREE char *path = mem_printf("%s/%s", usage->folder, name);
    if (!S_ISREG(info->st_mode) && mirror_holds(usage->cage, path))
        return true;
    const Bytes *supplied = access_supplied(usage->cage, path);
    if (!supplied || supplied->size < (size_t)info->st_size)
        weigh(usage, S_ISREG(info->st_mode) ? (uint64_t)info->st_size : 0);
    return !usage->cage->sandbox.frozen;
}

/* A file with no name still takes room for as long as it is open. */
static void weigh_nameless(Usage *usage, const Processes *processes)
{
    AUTO_ARENA Arena arena = {0};
    Map seen = {0};
    VEC_EACH (process, processes) {
        AUTO_FOLDER DIR *open_files = opendir(arena_printf(&arena, "/proc/%d/fd", *process));
        FOLDER_EACH (entry, open_files) {
            struct stat info;
            if (fstatat(dirfd(open_files), entry->d_name, &info, 0) < 0 || !S_ISREG(info.st_mode) ||
                info.st_nlink || info.st_ino == usage->cage->meter.input)
                continue;
            const char *key =
                arena_printf(&arena, "%ju %ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino);
            if (map_add(&arena, &seen, bytes_of(key)))
                weigh(usage, (uint64_t)info.st_size);
        }
    }
}

static void check_disk(Cage *cage, const Processes *processes)
{
    Usage usage = {cage};
    bool shares = cage->wrote && folder_exists(cage->plan.shared_memory);
    const char *folders[] = {cage->scratch.work, cage->scratch.temp, cage->plan.shared_memory};
    for (size_t i = 0; cage->wrote && i < ARRAY_LEN(folders) - !shares; i++) {
        usage.folder = folders[i];
        if (!subtree_walk(usage.folder, weigh_entry, &usage))
            meter_pass(&cage->meter, LIMIT_FILES);
    }
    cage->files = usage.files;
    weigh_nameless(&usage, processes);
}

void usage_check_disk(Cage *cage)
{
    check_disk(cage, &(Processes){0});
}

/* An open for writing may make no new file, so a full folder is not counted at every one. */
void usage_count_file(Cage *cage)
{
    enum { SLACK = 256 };
    cage->wrote = true;
    if (++cage->files > cage->policy->limits.files + SLACK)
        usage_check_disk(cage);
}

void usage_poll(Cage *cage)
{
    AUTO_ARENA Arena arena = {0};
    Processes processes = usage_processes(&arena, cage);
    meter_poll(&cage->meter, &cage->arena, &processes);
    check_disk(cage, &processes);
}
