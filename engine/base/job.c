#include "engine/base/job.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/packet.h"
#include "engine/base/process.h"
#include "engine/base/signals.h"

#include <errno.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIECE = 32 * 1024, REPLY_LIMIT = 128 * 1024 * 1024, GRACE_SECONDS = 2, REAP_MS = 5 };

/* Starts each packet. The pieces of the reply come first, and then what they were. */
typedef struct {
    enum { FRAME_RECEIVED, FRAME_PROGRESS, FRAME_PIECE, FRAME_SUCCESS, FRAME_FAILURE } kind;
    Remedy remedy;
} JobFrame;

typedef struct {
    pid_t pid;
    int64_t deadline;
} Stopped;

/* Process-wide, like children and signals. */
static VEC(Stopped) stopped;
static int channel_to_caller = -1;
static volatile sig_atomic_t stop_asked;

static bool send_frame(JobFrame frame, Bytes body)
{
    struct iovec parts[] = {{&frame, sizeof frame}, {(void *)body.data, body.size}};
    return TEMP_FAILURE_RETRY(writev(channel_to_caller, parts, ARRAY_LEN(parts))) >= 0;
}

void job_report(const char *progress)
{
    /* A caller that is busy must not hold the work up. */
    if (channel_to_caller >= 0 && poll(&(struct pollfd){channel_to_caller, POLLOUT}, 1, 0) > 0)
        (void)send_frame((JobFrame){FRAME_PROGRESS}, (Bytes){progress, strnlen(progress, PIECE)});
}

static bool work_and_reply(JobBody *work, void *context)
{
    AUTO_BUF Buf result = {0};
    AUTO_ERROR Error error = {0};
    bool succeeded = work(context, &result, &error);
    Bytes reply = succeeded ? buf_bytes(&result) : bytes_of(error.message);
    for (size_t at = 0; at < reply.size; at += PIECE)
        if (!send_frame((JobFrame){FRAME_PIECE},
                        (Bytes){reply.data + at, MIN(reply.size - at, PIECE)}))
            return false;
    return send_frame((JobFrame){succeeded ? FRAME_SUCCESS : FRAME_FAILURE, error.remedy},
                      (Bytes){0});
}

bool job_start(Job *job, int stop_signal, JobBody *work, void *context, Error *error)
{
    /* An early stop must not reach the caller's own handler in the child. */
    sigset_t mask = signals_block();
    int channel = -1;
    pid_t pid = process_fork_joined(stop_signal, &channel);
    if (pid == 0) {
        (void)signal(SIGTERM, SIG_DFL);
        sigdelset(&mask, SIGTERM);
        sigdelset(&mask, SIGALRM);
        channel_to_caller = channel;
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
    if (pid == 0)
        _exit(work_and_reply(work, context) ? EXIT_SUCCESS : EXIT_FAILURE);
    if (pid < 0)
        return error_set(error, "cannot start a process: %m");
    *job = (Job){pid, channel, stop_signal, clock_ms()};
    return true;
}

bool job_is_running(const Job *job)
{
    return job->pid > 0;
}

bool job_send(Job *waiting, Bytes order, Job *job)
{
    AUTO_CLOSE int file = job_is_running(waiting) && !job_read(waiting) ? fd_in_memory(order) : -1;
    if (file < 0 || !packet_send(waiting->fd, (Bytes){"", 1}, file, 0))
        return false;
    *job = *waiting;
    *waiting = (Job){0};
    job->started_ms = clock_ms();
    return job->has_unread_order = true;
}

bool job_missed_order(const Job *job)
{
    return job->ended && job->has_unread_order;
}

void job_close_inherited(int kept)
{
    int spared[] = {MIN(kept, channel_to_caller), MAX(kept, channel_to_caller), INT_MAX};
    int first = STDERR_FILENO + 1;
    for (size_t at = 0; at < ARRAY_LEN(spared); at++) {
        if (spared[at] > first)
            close_range((unsigned)first, (unsigned)spared[at] - 1, 0);
        if (spared[at] >= first && spared[at] < INT_MAX)
            first = spared[at] + 1;
    }
}

/* A signal between the look and the sleep would be slept through, unless it is blocked there. */
bool job_receive(Buf *order, int other)
{
    struct pollfd events[] = {{channel_to_caller, POLLIN}, {other, POLLIN}};
    sigset_t mask = signals_block();
    while (!stop_asked && ppoll(events, ARRAY_LEN(events), NULL, &mask) < 0 && errno == EINTR)
        continue;
    sigprocmask(SIG_SETMASK, &mask, NULL);
    AUTO_CLOSE int file = -1;
    return !stop_asked && events[0].revents &&
           packet_receive(channel_to_caller, &(char){0}, 1, &file) > 0 &&
           fd_read_all(file, REPLY_LIMIT, order) &&
           send_frame((JobFrame){FRAME_RECEIVED}, (Bytes){0});
}

/* Returns false at the channel's end, and at a packet that no work of ours would send. */
static bool take_frame(Job *job)
{
    JobFrame frame;
    char body[PIECE];
    struct iovec parts[] = {{&frame, sizeof frame}, {body, sizeof body}};
    ssize_t got = TEMP_FAILURE_RETRY(readv(job->fd, parts, ARRAY_LEN(parts)));
    if (got < (ssize_t)sizeof frame || frame.remedy >= REMEDY_COUNT)
        return false;
    if (frame.kind == FRAME_PROGRESS)
        buf_resize(&job->progress, 0);
    buf_add(frame.kind == FRAME_PROGRESS ? &job->progress : &job->reply, body,
            (size_t)got - sizeof frame);
    job->has_unread_order &= frame.kind != FRAME_RECEIVED;
    job->succeeded = frame.kind == FRAME_SUCCESS;
    job->failed = frame.kind == FRAME_FAILURE;
    job->remedy = frame.remedy;
    return job->reply.size <= REPLY_LIMIT;
}

bool job_read(Job *job)
{
    while (job_is_running(job) && !job->ended && poll(&(struct pollfd){job->fd, POLLIN}, 1, 0) > 0)
        job->ended = !take_frame(job);
    return job->ended;
}

bool job_wait(Job *job, int64_t deadline)
{
    while (!job->ended && fd_wait(job->fd, POLLIN, deadline))
        job->ended = !take_frame(job);
    return job->ended;
}

static void leave_idle(Job *job)
{
    fd_close(&job->fd);
    buf_free(&job->progress);
    buf_free(&job->reply);
    *job = (Job){0};
}

bool job_finish(Job *job, Buf *result, Error *error)
{
    int status = W_EXITCODE(EXIT_FAILURE, 0);
    fd_close(&job->fd);
    process_wait(job->pid, &status);
    bool succeeded = job->succeeded && status == 0;
    if (succeeded)
        buf_add(result, buf_text(&job->reply), job->reply.size);
    else if (WIFSIGNALED(status))
        error_set(error, "its process was ended by a signal (%s); try again",
                  strsignal(WTERMSIG(status)));
    else if (job->failed)
        error_advise(error, job->remedy, "%s", buf_text(&job->reply));
    else
        error_set(error, "its process ended with status %d and no answer; try again",
                  WEXITSTATUS(status));
    leave_idle(job);
    return succeeded;
}

void job_stop(Job *job)
{
    if (!job_is_running(job))
        return;
    kill(job->pid, job->stop_signal);
    VEC_PUSH(NULL, &stopped, (Stopped){job->pid, clock_ms() + (int64_t)GRACE_SECONDS * 1000});
    leave_idle(job);
}

int job_reap_stopped(void)
{
    for (size_t at = stopped.len; at-- > 0;) {
        Stopped *each = &stopped.items[at];
        if (waitpid(each->pid, NULL, WNOHANG) != 0)
            *each = stopped.items[--stopped.len];
        else if (clock_ms() >= each->deadline)
            kill(each->pid, SIGKILL);
    }
    return stopped.len ? REAP_MS : -1;
}

void job_cancel(Job *job)
{
    job_stop(job);
    for (int pause; (pause = job_reap_stopped()) >= 0;)
        (void)poll(NULL, 0, pause);
}

/* The alarm is the deadline of work whose caller is gone. A person presses Ctrl-C again. */
static void on_stop(int number)
{
    if (stop_asked)
        return;
    stop_asked = number;
    (void)signal(number == SIGINT ? SIGINT : SIGALRM, SIG_DFL);
    if (number != SIGINT)
        alarm(GRACE_SECONDS);
}

static void replace_handlers(sighandler_t old, sighandler_t new)
{
    static const int endings[] = {SIGTERM, SIGINT, SIGHUP};
    struct sigaction before;
    for (size_t at = 0; at < ARRAY_LEN(endings); at++)
        if (sigaction(endings[at], NULL, &before) == 0 && before.sa_handler == old)
            (void)signal(endings[at], new);
}

void job_defer_stop(void)
{
    replace_handlers(SIG_DFL, on_stop);
}

bool job_must_stop(void)
{
    return stop_asked;
}

void job_allow_stop(void)
{
    replace_handlers(on_stop, SIG_DFL);
    if (stop_asked)
        signals_end_as(-stop_asked);
}
