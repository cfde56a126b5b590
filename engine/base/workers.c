#include "engine/base/workers.h"

#include "engine/base/file.h"
#include "engine/base/job.h"
#include "engine/base/process.h"

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    /* No item is handed out while this much output waits behind a slow one. */
    MOST_WAITING = 64 * 1024 * 1024,
    MOST_OUTPUT = 1024 * 1024 * 1024,
    NO_RESULT = 2,
};

typedef struct {
    pid_t pid; /* 0 if there is none */
    int channel;
    int streams[2]; /* files in memory, so that printing never makes a worker wait */
    bool busy;
    size_t item;
} Worker;

typedef struct {
    const Work *work;
    Worker workers[WORKERS_MOST];
    size_t count;
    WorkResult *results;
    size_t given, done, taken;
    size_t waiting; /* bytes */
} Pool;

static _Noreturn void serve(const Work *work, const Worker *worker)
{
    int channel = worker->channel;
    (void)signal(SIGTERM, SIG_DFL);
    if (dup2(worker->streams[0], STDOUT_FILENO) < 0 || dup2(worker->streams[1], STDERR_FILENO) < 0)
        _exit(NO_RESULT);
    for (size_t item; TEMP_FAILURE_RETRY(recv(channel, &item, sizeof item, 0)) == sizeof item;) {
        int code = work->work(work->context, item);
        if (fflush(stdout) != 0 || ferror(stdout))
            _exit(NO_RESULT);
        (void)send(channel, &code, sizeof code, MSG_NOSIGNAL);
    }
    if (work->leave)
        work->leave(work->context);
    _exit(0);
}

static void forget(Worker *worker)
{
    fd_close(&worker->channel);
    fd_close(&worker->streams[0]);
    fd_close(&worker->streams[1]);
    *worker = (Worker){0};
}

static bool start(const Work *work, Worker *worker)
{
    (void)fflush(stdout);
    *worker = (Worker){.pid = -1,
                       .channel = -1,
                       .streams = {fd_in_memory(bytes_of("")), fd_in_memory(bytes_of(""))}};
    if (worker->streams[0] >= 0 && worker->streams[1] >= 0)
        worker->pid = process_fork_joined(SIGKILL, &worker->channel);
    if (worker->pid == 0)
        serve(work, worker);
    if (worker->pid < 0)
        forget(worker);
    return worker->pid > 0;
}

/* Gives its wait status. */
static int reap(Worker *worker)
{
    int status = 0;
    process_wait(worker->pid, &status);
    forget(worker);
    return status;
}

/* With too few processes or descriptors for every worker, those that did start do the work. */
static void hand_out(Pool *pool)
{
    for (size_t at = 0; at < pool->count; at++) {
        Worker *worker = &pool->workers[at];
        if (worker->busy || pool->given == pool->work->items || pool->waiting > MOST_WAITING)
            continue;
        if (worker->pid || start(pool->work, worker)) {
            worker->busy = true;
            worker->item = pool->given++;
            /* If it has died, its channel says so next. */
            (void)send(worker->channel, &worker->item, sizeof worker->item, MSG_NOSIGNAL);
        } else if (at + 1 == pool->count && pool->given == pool->done) {
            pool->results[pool->given++] =
                (WorkResult){.done = true, .failure = mem_printf("cannot start a worker: %m")};
            pool->done++;
        }
    }
}

/* The worker shares the file's offset, and writes nothing between items. The next item's output
 * goes over this one's, which spares the file its pages. */
static bool drain(int stream, Buf *text)
{
    off_t size = lseek(stream, 0, SEEK_CUR);
    if (size > MOST_OUTPUT)
        errno = EFBIG;
    if (size <= 0 || size > MOST_OUTPUT)
        return size == 0;
    if (pread(stream, buf_reserve(text, (size_t)size), (size_t)size, 0) != size)
        return false;
    buf_resize(text, (size_t)size);
    return lseek(stream, 0, SEEK_SET) == 0;
}

static void collect(Pool *pool, Worker *worker)
{
    WorkResult *result = &pool->results[worker->item];
    bool answered = TEMP_FAILURE_RETRY(recv(worker->channel, &result->code, sizeof result->code,
                                            0)) == sizeof result->code;
    if (!drain(worker->streams[1], &result->err) || !answered ||
        !drain(worker->streams[0], &result->out)) {
        result->failure = answered ? mem_printf("cannot read its worker's result: %m") : NULL;
        kill(worker->pid, SIGKILL);
        int status = reap(worker);
        if (!answered && WIFSIGNALED(status))
            result->failure = mem_printf("its worker was ended by signal %d (%s)", WTERMSIG(status),
                                         strsignal(WTERMSIG(status)));
        else if (!answered)
            result->failure = mem_printf("its worker exited with status %d", WEXITSTATUS(status));
    }
    worker->busy = false;
    result->done = true;
    pool->done++;
    pool->waiting += result->out.size;
}

static void await(Pool *pool)
{
    struct pollfd events[WORKERS_MOST];
    for (size_t at = 0; at < pool->count; at++)
        events[at] =
            (struct pollfd){pool->workers[at].busy ? pool->workers[at].channel : -1, POLLIN};
    if (pool->given == pool->done || poll(events, pool->count, TICK_MS) <= 0)
        return;
    for (size_t at = 0; at < pool->count; at++)
        if (events[at].revents)
            collect(pool, &pool->workers[at]);
}

static void result_free(WorkResult *result)
{
    free(result->failure);
    buf_free(&result->out);
    buf_free(&result->err);
}

/* Work that nobody waits for is stopped as a job is, and so removes its scratch folder. */
static void dismiss(Pool *pool)
{
    for (Worker *worker = pool->workers; worker < pool->workers + pool->count; worker++) {
        if (worker->busy) {
            job_cancel(&(Job){worker->pid, -1, SIGTERM});
            forget(worker);
        } else if (worker->pid) {
            shutdown(worker->channel, SHUT_WR);
            reap(worker);
        }
    }
}

void workers_keep_memory(void)
{
    enum { KEPT = 32 * 1024 * 1024 };
    mallopt(M_TRIM_THRESHOLD, KEPT);
    mallopt(M_MMAP_THRESHOLD, KEPT / 8);
}

bool workers_run(const Work *work)
{
    Pool pool = {.work = work,
                 .count = MIN(work->workers, WORKERS_MOST),
                 .results = mem_alloc((work->items + 1) * sizeof(WorkResult))};
    /* Under an inherited SIG_IGN, a dead worker's id could pass to a stranger. */
    (void)signal(SIGCHLD, SIG_DFL);
    bool going = true;
    while (going && pool.taken < work->items) {
        hand_out(&pool);
        if (work->tick)
            work->tick(pool.done);
        await(&pool);
        while (going && pool.taken < pool.given && pool.results[pool.taken].done) {
            WorkResult *result = &pool.results[pool.taken];
            going = work->take(work->context, pool.taken++, result);
            pool.waiting -= result->out.size;
            result_free(result);
        }
    }
    dismiss(&pool);
    for (size_t at = pool.taken; at < pool.given; at++)
        result_free(&pool.results[at]);
    free(pool.results);
    return going;
}
