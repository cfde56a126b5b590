#include "cli/workers.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    GRACE_MS = 500,
    /* No job is handed out while this much output waits behind a slow one. */
    MOST_WAITING = 64 * 1024 * 1024,
    MOST_OUTPUT = 1024 * 1024 * 1024,
    NO_RESULT = 2,
};

typedef struct {
    pid_t pid; /* 0 if there is none */
    int channel;
    int streams[2]; /* files in memory, so that printing never makes a worker wait */
    bool busy;
    size_t job;
} Worker;

typedef struct {
    bool done;
    char *failure;
    int code;
    Buf texts[2];
} Task;

typedef struct {
    const Work *work;
    Worker workers[WORKERS_MOST];
    size_t count;
    Task *jobs;
    size_t given, done, taken;
    size_t waiting; /* bytes */
} Crew;

static _Noreturn void serve(const Work *work, const Worker *worker)
{
    int channel = worker->channel;
    if (dup2(worker->streams[0], STDOUT_FILENO) < 0 || dup2(worker->streams[1], STDERR_FILENO) < 0)
        _exit(NO_RESULT);
    for (size_t job; TEMP_FAILURE_RETRY(recv(channel, &job, sizeof job, 0)) == sizeof job;) {
        int code = work->work(work->context, job);
        if (fflush(stdout) != 0 || ferror(stdout))
            _exit(NO_RESULT);
        (void)send(channel, &code, sizeof code, MSG_NOSIGNAL);
    }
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
static void hand_out(Crew *crew)
{
    for (size_t at = 0; at < crew->count; at++) {
        Worker *worker = &crew->workers[at];
        if (worker->busy || crew->given == crew->work->jobs || crew->waiting > MOST_WAITING)
            continue;
        if (worker->pid || start(crew->work, worker)) {
            worker->busy = true;
            worker->job = crew->given++;
            /* If it has died, its channel says so next. */
            (void)send(worker->channel, &worker->job, sizeof worker->job, MSG_NOSIGNAL);
        } else if (at + 1 == crew->count && crew->given == crew->done) {
            crew->jobs[crew->given++] =
                (Task){.done = true, .failure = mem_printf("cannot start a worker: %m")};
            crew->done++;
        }
    }
}

/* The worker shares the file's offset, and writes nothing between jobs. */
static bool drain(int stream, Buf *text)
{
    return lseek(stream, 0, SEEK_CUR) == 0 ||
           (lseek(stream, 0, SEEK_SET) == 0 && fd_read_all(stream, MOST_OUTPUT, text) &&
            ftruncate(stream, 0) == 0 && lseek(stream, 0, SEEK_SET) == 0);
}

static char *death_in_words(int status)
{
    return WIFSIGNALED(status)
               ? mem_printf("its worker was ended by signal %d (%s)", WTERMSIG(status),
                            strsignal(WTERMSIG(status)))
               : mem_printf("its worker exited with status %d", WEXITSTATUS(status));
}

static void collect(Crew *crew, Worker *worker)
{
    Task *job = &crew->jobs[worker->job];
    bool answered = TEMP_FAILURE_RETRY(recv(worker->channel, &job->code, sizeof job->code, 0)) ==
                    sizeof job->code;
    AUTO_BUF Buf out = {0};
    bool whole = drain(worker->streams[1], &job->texts[1]) && drain(worker->streams[0], &out);
    if (answered && whole) {
        /* A copy, without the room that reading reserves. */
        buf_add(&job->texts[0], buf_text(&out), out.size);
    } else {
        job->failure = answered ? mem_printf("cannot read its worker's result: %m") : NULL;
        kill(worker->pid, SIGKILL);
        int status = reap(worker);
        job->failure = job->failure ? job->failure : death_in_words(status);
    }
    worker->busy = false;
    job->done = true;
    crew->done++;
    crew->waiting += job->texts[0].size;
}

static void await(Crew *crew)
{
    struct pollfd events[WORKERS_MOST];
    for (size_t at = 0; at < crew->count; at++)
        events[at] =
            (struct pollfd){crew->workers[at].busy ? crew->workers[at].channel : -1, POLLIN};
    if (crew->given == crew->done || poll(events, crew->count, TICK_MS) <= 0)
        return;
    for (size_t at = 0; at < crew->count; at++)
        if (events[at].revents)
            collect(crew, &crew->workers[at]);
}

static void task_free(Task *job)
{
    free(job->failure);
    buf_free(&job->texts[0]);
    buf_free(&job->texts[1]);
}

static bool hand_back(Crew *crew)
{
    bool going = true;
    while (going && crew->taken < crew->given && crew->jobs[crew->taken].done) {
        Task *job = &crew->jobs[crew->taken];
        JobResult result = {job->failure, job->code, buf_bytes(&job->texts[0]),
                            buf_bytes(&job->texts[1])};
        going = crew->work->take(crew->work->context, crew->taken++, &result);
        crew->waiting -= job->texts[0].size;
        task_free(job);
    }
    return going;
}

/* A job that nobody waits for gets a moment to finish, and so to remove its scratch folder. */
static void dismiss(Crew *crew)
{
    int64_t deadline = clock_ms() + GRACE_MS;
    for (Worker *worker = crew->workers; worker < crew->workers + crew->count; worker++) {
        if (!worker->pid)
            continue;
        shutdown(worker->channel, SHUT_WR);
        int left = (int)(deadline - clock_ms());
        if (worker->busy && poll(&(struct pollfd){worker->channel, POLLIN}, 1, MAX(left, 0)) <= 0)
            kill(worker->pid, SIGKILL);
        reap(worker);
    }
}

bool workers_run(const Work *work)
{
    Crew crew = {.work = work,
                 .count = MIN(work->workers, WORKERS_MOST),
                 .jobs = mem_alloc((work->jobs + 1) * sizeof(Task))};
    /* Under an inherited SIG_IGN, a dead worker's id could pass to a stranger. */
    (void)signal(SIGCHLD, SIG_DFL);
    bool going = true;
    while (going && crew.taken < work->jobs) {
        hand_out(&crew);
        work->tick(work->context, crew.done);
        await(&crew);
        going = hand_back(&crew);
    }
    dismiss(&crew);
    for (size_t at = crew.taken; at < crew.given; at++)
        task_free(&crew.jobs[at]);
    free(crew.jobs);
    return going;
}
