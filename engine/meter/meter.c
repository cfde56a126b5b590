#include "engine/meter/meter.h"

#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/sandbox/launcher.h"
#include "engine/sandbox/trace.h"
#include "engine/sandbox/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

/* Sealed, so that it is no place to write. */
static int open_input(Meter *meter, Bytes input)
{
    int fd = memfd_create("stdin", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    struct stat info;
    if (fd >= 0 && fd_write_all(fd, input) && lseek(fd, 0, SEEK_SET) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_SEAL | F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0 &&
        fstat(fd, &info) == 0)
        meter->input = info.st_ino;
    else
        fd_close(&fd);
    return fd;
}

static int open_output(int *reader)
{
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0)
        fd_close(&ends[1]);
    *reader = ends[0];
    return ends[1];
}

bool meter_start(Meter *meter, Bytes input, Plan *plan, Error *error)
{
    int *streams = plan->standard_streams;
    streams[0] = input.data ? open_input(meter, input) : open("/dev/null", O_RDONLY | O_CLOEXEC);
    streams[1] = open_output(&meter->output[0]);
    streams[2] = open_output(&meter->output[1]);
    bool started = streams[0] >= 0 && streams[1] >= 0 && streams[2] >= 0
                       ? sandbox_start(meter->sandbox, error)
                       : error_set(error, "cannot make its streams: %m");
    for (size_t at = 0; at < ARRAY_LEN(plan->standard_streams); at++)
        fd_close(&streams[at]);
    meter->stopwatch = stopwatch_start();
    return started;
}

bool meter_replace_input(Meter *meter, const Notice *notice, Bytes input)
{
    AUTO_CLOSE int fd = open_input(meter, input);
    return fd >= 0 && notice_replace(notice, STDIN_FILENO, fd, false);
}

/* Returns whether there may be more to read at once. */
static bool collect(Meter *meter, int stream)
{
    char piece[1 << 16];
    int *fd = &meter->output[stream];
    ssize_t got = *fd < 0 ? -1 : TEMP_FAILURE_RETRY(read(*fd, piece, sizeof piece));
    if (got > 0)
        meter->on_output(meter->sandbox->context, stream, (Bytes){piece, (size_t)got});
    if (!got)
        fd_close(fd);
    return got > 0;
}

void meter_finish(Meter *meter)
{
    for (int stream = 0; stream < 2; stream++) {
        while (collect(meter, stream))
            continue;
        fd_close(&meter->output[stream]);
    }
}

MeterNews meter_attend(Meter *meter, bool only_calls, int64_t wait_ms)
{
    Sandbox *sandbox = meter->sandbox;
    enum { CALLS, TRACEES, OUT, ERR, ENDED };
    struct pollfd events[] = {[CALLS] = {sandbox->listener, POLLIN},
                              [TRACEES] = {sandbox->tracees, POLLIN},
                              [OUT] = {meter->output[0], POLLIN},
                              [ERR] = {meter->output[1], POLLIN},
                              [ENDED] = {sandbox->ended, POLLIN}};
    (void)poll(events, only_calls ? OUT : ARRAY_LEN(events), (int)MAX(wait_ms, 0));
    for (int stream = 0; stream < 2; stream++)
        if (events[OUT + stream].revents)
            collect(meter, stream);
    MeterNews news = {events[CALLS].revents & POLLIN, events[TRACEES].revents,
                      events[ENDED].revents};
    if (news.called)
        witness_serve(sandbox);
    else if (events[CALLS].revents) /* nobody is left to call, and poll would say so without end */
        fd_close(&sandbox->listener);
    if (news.traced)
        trace_serve(sandbox);
    return news;
}

/* Where shared memory was measured by its size, that stands for its resident part. */
static uint64_t resident(const Processes *processes, const char *file, const char *all,
                         const char *shared, uint64_t shared_size)
{
    uint64_t kib = proc_sum(processes, file, all);
    return (kib - (shared_size ? MIN(proc_sum(processes, file, shared), kib) : 0)) * 1024 +
           shared_size;
}

void meter_poll(Meter *meter, Arena *arena, const Processes *processes)
{
    const Limits *limits = meter->limits;
    if (stopwatch_read(&meter->stopwatch, processes, meter->sandbox->listener) >=
        (int64_t)limits->time_ms)
        meter_pass(meter, LIMIT_TIME);
    uint64_t shared = shared_memory_size(arena, &meter->shared, processes);
    uint64_t memory = resident(processes, "status", "\nVmRSS:", "\nRssShmem:", shared);
    /* Forked workers share pages. Sharing them out is slow, so it is done only when it matters. */
    if (memory > limits->memory && processes->len > 1)
        memory = resident(processes, "smaps_rollup", "\nPss:", "\nPss_Shmem:", shared);
    meter->peak_memory = MAX(meter->peak_memory, memory);
    if (memory > limits->memory)
        meter_pass(meter, LIMIT_MEMORY);
}

void meter_pass(Meter *meter, Limit limit)
{
    AUTO_ARENA Arena arena = {0};
    const Limits *most = meter->limits;
    bool in_seconds = most->time_ms % 1000 == 0;
    const Finding findings[] = {
        [LIMIT_TIME] = {RULE_TIME_LIMIT,
                        .target = arena_printf(&arena, "%" PRIu64 " %s",
                                               most->time_ms / (in_seconds ? 1000 : 1),
                                               in_seconds ? "s" : "ms")},
        [LIMIT_MEMORY] = {RULE_MEMORY_LIMIT, .target = text_size(&arena, most->memory)},
        [LIMIT_FILE_SIZE] = {RULE_FILE_LIMIT,
                             .target = arena_printf(&arena, "%s a file",
                                                    text_size(&arena, most->file_size))},
        [LIMIT_DISK] = {RULE_FILE_LIMIT,
                        .target = arena_printf(&arena, "%s in all", text_size(&arena, most->disk))},
        [LIMIT_FILES] = {RULE_FILE_LIMIT,
                         .target = text_counted(&arena, most->files, "file", "files")},
        [LIMIT_OUTPUT] = {RULE_OUTPUT_LIMIT, .target = text_size(&arena, most->output)},
        [LIMIT_PROCESSES] = {RULE_PROCESS_LIMIT, .target = text_counted(&arena, most->processes,
                                                                        "process", "processes")},
        [LIMIT_THREADS] = {RULE_PROCESS_LIMIT,
                           .target = text_counted(&arena, most->threads, "thread", "threads")},
        [LIMIT_ROOM] = {RULE_FILE_LIMIT, .target = "the room on the disk"},
    };
    Finding finding = findings[limit];
    finding.source = SEEN_BY_CAGE;
    if (!meter->sandbox->frozen)
        findings_add_within(meter->findings, finding, meter->least, ACTION_BLOCK);
    meter->sandbox->frozen = true;
}

void meter_describe(const Meter *meter, int status, Run *run)
{
    const Sandbox *sandbox = meter->sandbox;
    Arena *arena = meter->findings->arena;
    run->layers = sandbox_layers(arena, sandbox);
    run->landlock_abi = sandbox->ruleset.abi;
    strings_add_all(arena, &run->self_test, &sandbox->self_test);
    run->exit = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    run->ended_by_cage = sandbox->frozen || run->exit == -SIGXFSZ;
}
