#include "engine/meter/stopwatch.h"

#include "engine/base/clock.h"
#include "engine/base/cores.h"
#include "engine/base/folder.h"
#include "engine/base/text.h"

#include <poll.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    int64_t ticks; /* of processor time, with that of the children that were reaped */
    size_t awake;  /* threads that run, or wait for a core, a disk or the witness */
} Sample;

static int64_t witness_ms(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (int64_t)used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

static void sample_process(Sample *sample, pid_t process)
{
    enum { STATE, FIRST_TIME = 11, LAST_TIME = 14, THREADS = 17 };
    AUTO_ARENA Arena arena = {0};
    Strings fields = proc_stat(&arena, process, "stat");
    if (fields.len <= THREADS)
        return;
    for (size_t at = FIRST_TIME; at <= LAST_TIME; at++)
        sample->ticks += strtoll(fields.items[at], NULL, 10);
    if (text_equal(fields.items[THREADS], "1")) {
        sample->awake += text_is_among(fields.items[STATE], "R D t");
        return;
    }
    AUTO_FOLDER DIR *threads = opendir(arena_printf(&arena, "/proc/%d/task", process));
    FOLDER_EACH (thread, threads) {
        fields = proc_stat(&arena, process, arena_printf(&arena, "task/%s/stat", thread->d_name));
        sample->awake += fields.len && text_is_among(fields.items[STATE], "R D t");
    }
}

Stopwatch stopwatch_start(void)
{
    int64_t now = clock_ms();
    return (Stopwatch){now, now, .witness_ms = witness_ms()};
}

void stopwatch_restart(Stopwatch *stopwatch, const Processes *processes)
{
    *stopwatch = stopwatch_start();
    stopwatch_read(stopwatch, processes, -1);
    stopwatch->counted_ms = 0;
}

/* Work is measured. Sleep is sampled: the time since the last reading counts if all sleep now. */
int64_t stopwatch_read(Stopwatch *stopwatch, const Processes *processes, int listener)
{
    Sample sample = {0};
    VEC_EACH (process, processes)
        sample_process(&sample, *process);
    struct pollfd call = {listener, POLLIN};
    bool sleeps = !sample.awake && !(poll(&call, 1, 0) > 0 && (call.revents & POLLIN));
    if (sample.awake > 1 && !stopwatch->cores)
        stopwatch->cores = cores_usable();
    size_t abreast = sample.awake > 1 ? MIN(sample.awake, stopwatch->cores) : 1;

    int64_t now = clock_ms(), cage = sample.ticks * 1000 / sysconf(_SC_CLK_TCK), own = witness_ms();
    int64_t counted = stopwatch->counted_ms + MAX(cage - stopwatch->cage_ms, 0) / (int64_t)abreast +
                      (sleeps ? now - stopwatch->read_ms : own - stopwatch->witness_ms);
    stopwatch->read_ms = now;
    stopwatch->cage_ms = cage;
    stopwatch->witness_ms = own;
    return stopwatch->counted_ms = MIN(counted, now - stopwatch->started_ms);
}
