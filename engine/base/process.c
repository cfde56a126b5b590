#include "engine/base/process.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_STARTED = 127 };

pid_t process_fork(int orphan_signal)
{
    pid_t parent = getpid(), pid = fork();
    if (pid == 0 && orphan_signal &&
        (prctl(PR_SET_PDEATHSIG, orphan_signal) < 0 || getppid() != parent))
        _exit(NOT_STARTED);
    return pid;
}

pid_t process_fork_joined(int orphan_signal, int *channel)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    pid_t pid = process_fork(orphan_signal);
    int own = pid == 0;
    fd_close(&ends[!own]);
    if (pid < 0)
        fd_close(&ends[own]);
    *channel = ends[own];
    return pid;
}

bool process_wait(pid_t pid, int *status)
{
    return TEMP_FAILURE_RETRY(waitpid(pid, status, 0)) >= 0;
}

/* Each is first copied out of the way, since one may have the number that another is to get. */
static bool arrange_descriptors(const Launch *launch)
{
    int copies[LAUNCH_MOST_FDS];
    for (int at = 0; at < launch->fd_count; at++) {
        bool is_nothing = launch->fds[at] == LAUNCH_NOTHING;
        int fd = is_nothing ? open("/dev/null", O_RDWR | O_CLOEXEC) : launch->fds[at];
        copies[at] = fcntl(fd, F_DUPFD_CLOEXEC, LAUNCH_MOST_FDS);
    }
    for (int at = 0; at < launch->fd_count; at++)
        if (dup2(copies[at], at) < 0)
            return false;
    return true;
}

static bool reset_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    return sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

/* A path goes to execve, since execvpe would hand a file that is no program to a shell. */
void process_become(const Launch *launch)
{
    char *const *argv = (char *const *)launch->argv;
    char *const *envp = launch->envp ? (char *const *)launch->envp : environ;
    if ((!launch->apart || setsid() >= 0) && arrange_descriptors(launch) &&
        (!launch->last_step || launch->last_step(launch->context)) && reset_signals())
        (strchr(argv[0], '/') ? execve : execvpe)(argv[0], argv, envp);
}

/* The channel closes when the program starts, or else carries the cause. */
static _Noreturn void start_in_child(const Launch *launch, int channel)
{
    channel = fcntl(channel, F_DUPFD_CLOEXEC, LAUNCH_MOST_FDS);
    if (channel >= 0)
        process_become(launch);
    int cause = errno;
    (void)fd_write_all(channel, (Bytes){(const char *)&cause, sizeof cause});
    _exit(NOT_STARTED);
}

pid_t process_start(const Launch *launch)
{
    /* No handler of this process may run in the child. */
    sigset_t before = signals_block();
    AUTO_CLOSE int channel = -1;
    pid_t pid = process_fork_joined(launch->orphan_signal, &channel);
    if (pid == 0)
        start_in_child(launch, channel);
    sigprocmask(SIG_SETMASK, &before, NULL);
    int cause;
    if (pid < 0 || TEMP_FAILURE_RETRY(read(channel, &cause, sizeof cause)) != sizeof cause)
        return pid;
    process_wait(pid, NULL);
    errno = cause;
    return -1;
}

/* With a deadline, it reads only until the program has ended: a helper that it leaves behind may
 * keep the pipe open for ever. */
static bool hear(pid_t pid, int output, const ProcessTalk *talk)
{
    if (!talk->seconds)
        return fd_read_all(output, talk->limit, talk->out);
    AUTO_CLOSE int writer = (int)syscall(SYS_pidfd_open, pid, 0);
    int64_t deadline = clock_ms() + (int64_t)talk->seconds * 1000;
    return fd_read_by(output, writer, deadline, talk->limit, talk->out) &&
           (writer < 0 || fd_wait(writer, POLLIN, deadline));
}

static void take_complaints(int complaints, Buf *said)
{
    enum { MOST_SAID = 4096 };
    ssize_t size = pread(complaints, buf_reserve(said, MOST_SAID), MOST_SAID, 0);
    buf_resize(said, said->size + (size > 0 ? (size_t)size : 0));
}

bool process_ask(Launch launch, ProcessTalk *talk, Error *error)
{
    const char *name = launch.argv[0];
    /* Files, which unlike pipes cannot fill up while the output is being read. */
    AUTO_CLOSE int input = fd_in_memory(talk->input);
    AUTO_CLOSE int complaints = fd_in_memory(bytes_of(""));
    int ends[2] = {-1, -1};
    bool ready = input >= 0 && complaints >= 0 && pipe2(ends, O_CLOEXEC) == 0;
    AUTO_CLOSE int output = ends[0];
    const int streams[] = {input, ends[1], complaints};
    memcpy(launch.fds, streams, sizeof streams);
    if (launch.fd_count < (int)ARRAY_LEN(streams))
        launch.fd_count = ARRAY_LEN(streams);
    pid_t pid = ready ? process_start(&launch) : -1;
    fd_close(&ends[1]);
    if (pid < 0)
        return error_set(error, "cannot start %s: %m", name);

    int cause = hear(pid, output, talk) ? 0 : errno;
    if (cause)
        kill(launch.apart ? -pid : pid, SIGKILL);
    if (!process_wait(pid, &talk->status))
        return error_set(error, "cannot wait for %s: %m", name);
    if (talk->said)
        take_complaints(complaints, talk->said);
    errno = cause;
    return !cause || error_set(error, "cannot read the output of %s: %m", name);
}

bool process_run(const char *const *argv, Buf *output, size_t limit, int *status, Error *error)
{
    if (output) {
        ProcessTalk talk = {.limit = limit, .out = output};
        bool whole = process_ask((Launch){argv}, &talk, error);
        *status = talk.status;
        return whole;
    }
    pid_t pid = process_start(&(Launch){argv});
    if (pid < 0)
        return error_set(error, "cannot start %s: %m", argv[0]);
    return process_wait(pid, status) || error_set(error, "cannot wait for %s: %m", argv[0]);
}

const char *process_sibling(Arena *arena, const char *name)
{
    const char *self = file_read_link(arena, AT_FDCWD, "/proc/self/exe");
    return self ? path_join(arena, path_folder(arena, self), name) : NULL;
}

void process_set_variable(Arena *arena, Strings *environment, const char *variable)
{
    size_t name = strcspn(variable, "=") + 1;
    VEC_EACH (old, environment)
        if (strncmp(*old, variable, name) == 0) {
            *old = variable;
            return;
        }
    VEC_PUSH(arena, environment, variable);
}
