#include "engine/base/job.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The exit status says whether the pipe holds a result or an error's message. */
enum { EXIT_RESULT = 0, EXIT_MESSAGE = 100, EXIT_BROKEN = 101, REPLY_LIMIT = 128 * 1024 * 1024 };

static int work_in_child(JobBody *work, void *context, int reply)
{
    AUTO_BUF Buf result = {0};
    AUTO_ERROR Error error = {0};
    if (work(context, &result, &error))
        return fd_write_all(reply, buf_bytes(&result)) ? EXIT_RESULT : EXIT_BROKEN;
    return fd_write_all(reply, bytes_of(error.message)) ? EXIT_MESSAGE : EXIT_BROKEN;
}

bool job_fork(Job *job, JobBody *work, void *context, Error *error)
{
    job_cancel(job);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, "cannot start a process: %m");
    pid_t pid = process_fork(SIGKILL);
    if (pid == 0) {
        fd_close(&ends[0]);
        _exit(work_in_child(work, context, ends[1]));
    }
    fd_close(&ends[1]);
    if (pid < 0) {
        fd_close(&ends[0]);
        return error_set(error, "cannot start a process: %m");
    }
    *job = (Job){pid, ends[0], clock_ms()};
    return true;
}

bool job_is_running(const Job *job)
{
    return job->pid > 0;
}

bool job_is_done(const Job *job)
{
    struct pollfd reply = {job->fd, POLLIN};
    return job_is_running(job) && poll(&reply, 1, 0) > 0;
}

static int reap(Job *job)
{
    int status = W_EXITCODE(EXIT_BROKEN, 0);
    fd_close(&job->fd);
    process_wait(job->pid, &status);
    *job = (Job){0};
    return status;
}

bool job_finish(Job *job, Buf *result, Error *error)
{
    bool whole = fd_read_all(job->fd, REPLY_LIMIT, result);
    int status = reap(job);
    if (WIFSIGNALED(status))
        return error_set(error, "its process was ended by a signal (%s); try again",
                         strsignal(WTERMSIG(status)));
    if (whole && WEXITSTATUS(status) == EXIT_MESSAGE)
        return error_set(error, "%s", buf_text(result));
    if (!whole || WEXITSTATUS(status) != EXIT_RESULT)
        return error_set(error, "its process ended with status %d and no answer; try again",
                         WEXITSTATUS(status));
    return true;
}

void job_cancel(Job *job)
{
    if (!job_is_running(job))
        return;
    kill(job->pid, SIGKILL);
    reap(job);
}
