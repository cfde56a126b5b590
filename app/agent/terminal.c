#include "app/agent/terminal.h"

#include "app/agent/terminal_relay.h"
#include "engine/base/file.h"
#include "engine/base/packet.h"
#include "engine/base/process.h"
#include "engine/base/signals.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3 };

/* The controlling terminal, or else one among the streams; or -1. */
static int open_users_terminal(void)
{
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    for (int fd = STDERR_FILENO; terminal < 0 && fd >= 0; fd--)
        if (isatty(fd))
            terminal = fcntl(fd, F_DUPFD_CLOEXEC, STREAMS);
    return terminal;
}

static bool is_same_terminal(int fd, int terminal)
{
    unsigned one, other;
    return isatty(fd) && ioctl(fd, TIOCGDEV, &one) == 0 && ioctl(terminal, TIOCGDEV, &other) == 0 &&
           one == other;
}

/* Gives standard output and error, where they are pipes, others that lead to the relay. One pipe
 * that is both stays one, so that it keeps its order. */
static bool divert_pipes(RelayedPipe *pipes)
{
    struct stat given[RELAYED_PIPES];
    for (int at = 0; at < RELAYED_PIPES; at++) {
        int stream = STDOUT_FILENO + at, ends[2];
        if (fstat(stream, &given[at]) < 0)
            return false;
        if (!S_ISFIFO(given[at].st_mode) && !S_ISSOCK(given[at].st_mode))
            continue;
        if (at && given[at].st_dev == given->st_dev && given[at].st_ino == given->st_ino)
            return dup2(STDOUT_FILENO, stream) >= 0;
        if (pipe2(ends, O_CLOEXEC) < 0)
            return false;
        AUTO_CLOSE int agents = ends[1];
        pipes[at] = (RelayedPipe){ends[0], fcntl(stream, F_DUPFD_CLOEXEC, STREAMS)};
        if (pipes[at].to < 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0 || dup2(agents, stream) < 0)
            return false;
    }
    return true;
}

/* So that a reader sees a stream's end when the agent closes it. */
static void let_streams_go(void)
{
    AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = 0; fd < STREAMS; fd++)
        dup2(nothing, fd);
}

/* Tells of the job's start, each stop and its end. The job is reaped only when the relay has gone,
 * so its id is the relay's to signal until then. */
static _Noreturn void lead_session(pid_t job, int channel)
{
    let_streams_go();
    siginfo_t news = {.si_code = CLD_CONTINUED};
    news.si_pid = job;
    while (packet_send(channel, (Bytes){(const char *)&news, sizeof news}, -1, 0) &&
           (news.si_code == CLD_CONTINUED || news.si_code == CLD_STOPPED) &&
           waitid(P_PID, (id_t)job, &news, WEXITED | WSTOPPED | WNOWAIT) == 0)
        (void)waitid(P_PID, (id_t)job, &(siginfo_t){0}, WSTOPPED | WNOHANG);
    if (read(channel, &news, sizeof news) == 0)
        process_wait(job, NULL);
    _exit(0);
}

/* The kernel does not stop a session's first group for Ctrl-Z, so the job is a second one. */
static bool enter_session(int own, const bool *replaced, int channel)
{
    if (setsid() < 0 || ioctl(own, TIOCSCTTY, 0) < 0)
        return false;
    for (int fd = 0; fd < STREAMS; fd++)
        if (replaced[fd] && dup2(own, fd) < 0)
            return false;
    pid_t job = process_fork(SIGKILL);
    if (job > 0) {
        setpgid(job, job);
        lead_session(job, channel);
    }
    return job == 0 && setpgid(0, 0) == 0 && tcsetpgrp(own, getpid()) == 0;
}

bool terminal_replace(Error *error)
{
    AUTO_CLOSE int users = open_users_terminal();
    if (users < 0)
        return true;
    bool replaced[STREAMS];
    for (int fd = 0; fd < STREAMS; fd++)
        replaced[fd] = is_same_terminal(fd, users);
    AUTO_CLOSE int master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    AUTO_CLOSE int own = master >= 0 && unlockpt(master) == 0
                             ? ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC)
                             : -1;
    TerminalRelay relay = {users,
                           master,
                           {{-1, -1}, {-1, -1}},
                           .wants_keys = replaced[STDIN_FILENO],
                           .shares_output = !replaced[STDOUT_FILENO] || !replaced[STDERR_FILENO]};
    if (own < 0 || !divert_pipes(relay.pipes))
        return error_set(error, "nothing was run: cannot make the agent a terminal: %m");
    terminal_relay_prepare(&relay);

    sigset_t mask = signals_block();
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    AUTO_CLOSE int channel = -1;
    pid_t leader = process_fork_joined(SIGKILL, &channel);
    if (leader > 0) {
        fd_close(&own);
        let_streams_go();
        int exit = terminal_relay_run(&relay, channel);
        fd_close(&channel);
        process_wait(leader, NULL);
        (void)signal(SIGPIPE, SIG_IGN);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        terminal_relay_drain(&relay);
        signals_end_as(exit);
    }
    fd_close(&users);
    fd_close(&master);
    for (int at = 0; at < RELAYED_PIPES; at++) {
        if (leader < 0 && relay.pipes[at].to >= 0)
            dup2(relay.pipes[at].to, STDOUT_FILENO + at);
        fd_close(&relay.pipes[at].from);
        fd_close(&relay.pipes[at].to);
    }
    bool entered = (leader == 0 && enter_session(own, replaced, channel)) ||
                   error_set(error, "nothing was run: cannot give the agent its terminal: %m");
    (void)signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return entered;
}
