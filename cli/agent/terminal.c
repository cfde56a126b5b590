#include "cli/agent/terminal.h"

#include "cli/agent/terminal_relay.h"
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
    if (own < 0)
        return error_set(error, "nothing was run: cannot make the agent a terminal: %m");
    TerminalRelay relay = {users, master, .wants_keys = replaced[STDIN_FILENO],
                           .shares_output = !replaced[STDOUT_FILENO] || !replaced[STDERR_FILENO]};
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
        signals_end_as(exit);
    }
    fd_close(&users);
    fd_close(&master);
    bool entered = (leader == 0 && enter_session(own, replaced, channel)) ||
                   error_set(error, "nothing was run: cannot give the agent its terminal: %m");
    (void)signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return entered;
}
