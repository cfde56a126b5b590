#include "app/agent/terminal.h"

#include "app/agent/escapes.h"
#include "engine/base/file.h"
#include "engine/base/packet.h"
#include "engine/base/process.h"
#include "engine/base/signals.h"
#include "engine/command/run.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { STREAMS = 3, RELAYED_PIPES = 2, LOOK_AGAIN_MS = 100, PIECE = 16384, MOST_PIECES_LEFT = 16 };

/* Stands between the agent and the pipe that its output was given. Both ends are -1 if unused. */
typedef struct {
    int from, to;
    bool has_room; /* for PIPE_BUF bytes, so that writing does not wait */
    PipeFilter filter;
} RelayedPipe;

/* It reads keys only while it is the job in the foreground. */
typedef struct {
    int users, master;
    RelayedPipe pipes[RELAYED_PIPES]; /* of standard output and error */
    bool wants_keys;    /* it is standard input, or the agent has asked for single keys */
    bool shares_output; /* another program, such as tee, may print there too */

    pid_t job;
    bool is_raw;
    struct termios usual; /* the user's modes, while it is raw */
    char keys[1024];
    size_t waiting; /* keys that the agent's terminal has no room for yet */
    OutputFilter output_filter;
    KeyFilter key_filter;
    PipeFilter both_pipes; /* as a terminal would see them that both lead to */
    bool has_cancelled;
} TerminalRelay;

/* A terminal that controls no job is always in the foreground. */
static bool is_in_foreground(const TerminalRelay *relay)
{
    pid_t group = tcgetpgrp(relay->users);
    return group == getpgrp() || (group < 0 && errno == ENOTTY);
}

static void copy_size(const TerminalRelay *relay)
{
    struct winsize size;
    if (ioctl(relay->users, TIOCGWINSZ, &size) == 0)
        ioctl(relay->master, TIOCSWINSZ, &size);
}

/* In the background, the modes are those of the shell's line editor. */
static void copy_modes(const TerminalRelay *relay)
{
    struct termios modes;
    if (is_in_foreground(relay) && tcgetattr(relay->users, &modes) == 0)
        tcsetattr(relay->master, TCSANOW, &modes);
    copy_size(relay);
}

static void make_raw(const TerminalRelay *relay)
{
    struct termios raw = relay->usual;
    cfmakeraw(&raw);
    if (relay->shares_output)
        raw.c_oflag = relay->usual.c_oflag;
    tcsetattr(relay->users, TCSADRAIN, &raw);
}

static void take_keyboard(TerminalRelay *relay)
{
    if (!relay->wants_keys || !is_in_foreground(relay)) {
        relay->is_raw = false;
    } else if (!relay->is_raw && tcgetattr(relay->users, &relay->usual) == 0) {
        relay->is_raw = true;
        make_raw(relay);
        copy_size(relay);
    }
}

/* The agent's terminal goes the way of the user's. */
static void hang_up(TerminalRelay *relay)
{
    fd_close(&relay->users);
    fd_close(&relay->master);
    relay->wants_keys = relay->is_raw = false;
}

/* Returns whether there was any. */
static bool pass_output(TerminalRelay *relay)
{
    char piece[PIECE];
    ssize_t got = read(relay->master, piece, sizeof piece);
    if (got <= 0)
        return false;
    struct termios modes;
    if (!relay->wants_keys && tcgetattr(relay->master, &modes) == 0)
        relay->wants_keys = !(modes.c_lflag & ICANON) || !(modes.c_lflag & ECHO);
    take_keyboard(relay);
    AUTO_BUF Buf safe = {0};
    relay->output_filter.follows_pipe = relay->both_pipes.has_escapes;
    escapes_filter_output(&relay->output_filter, (Bytes){piece, (size_t)got}, &safe);
    (void)fd_write_all(relay->users, buf_bytes(&safe));
    return true;
}

static void pass_keys(TerminalRelay *relay)
{
    ssize_t got = relay->waiting ? 0 : read(relay->users, relay->keys, sizeof relay->keys);
    if (got > 0)
        relay->waiting = escapes_filter_keys(&relay->key_filter, relay->keys, (size_t)got);
    ssize_t wrote = write(relay->master, relay->keys, relay->waiting);
    if (wrote <= 0)
        return;
    relay->waiting -= (size_t)wrote;
    memmove(relay->keys, relay->keys + wrote, relay->waiting);
}

/* Returns whether there was any. When the reader has gone, the agent's next write fails too. */
static bool pass_piped(TerminalRelay *relay, RelayedPipe *pipe)
{
    char piece[PIPE_BUF];
    ssize_t got = read(pipe->from, piece, sizeof piece);
    if (got < 0)
        return false;
    relay->has_cancelled |= escapes_filter_pipe(&pipe->filter, piece, (size_t)got);
    relay->has_cancelled |= escapes_filter_pipe(&relay->both_pipes, piece, (size_t)got);
    pipe->has_room = false;
    if (!got || !fd_write_all(pipe->to, (Bytes){piece, (size_t)got})) {
        fd_close(&pipe->from);
        fd_close(&pipe->to);
    }
    return pipe->from >= 0;
}

/* For as long as their readers take. */
static void drain_pipes(TerminalRelay *relay)
{
    for (RelayedPipe *pipe = relay->pipes; pipe < relay->pipes + RELAYED_PIPES; pipe++)
        while (pipe->to >= 0 && fd_wait(pipe->to, POLLOUT, INT64_MAX) && pass_piped(relay, pipe))
            continue;
    if (relay->has_cancelled)
        (void)fd_write_all(
            relay->users,
            bytes_of("\033\\cagecheck: an escape for the clipboard was cancelled in the "
                     "agent's piped output; redirect that to a file for its exact bytes\n"));
}

static void hand_back(TerminalRelay *relay)
{
    for (int pieces = 0; pieces < MOST_PIECES_LEFT && pass_output(relay); pieces++)
        continue;
    if (relay->is_raw && is_in_foreground(relay))
        tcsetattr(relay->users, TCSADRAIN, &relay->usual);
    relay->is_raw = false;
}

/* Ctrl-Z on a raw terminal has not reached the rest of the user's pipeline. Where the kernel
 * discards the stop, as it does with no shell to resume it, the job goes on. */
static void stop_too(TerminalRelay *relay, int number)
{
    bool whole_group = relay->is_raw && number == SIGTSTP;
    hand_back(relay);
    (void)signal(number, SIG_DFL);
    kill(whole_group ? 0 : getpid(), number);
    signals_let_through(number);
    kill(getpid(), SIGCONT);
}

static void pass_signals(TerminalRelay *relay, int signals)
{
    struct signalfd_siginfo info;
    while (read(signals, &info, sizeof info) == sizeof info) {
        int number = (int)info.ssi_signo;
        if (number == SIGCHLD || number == SIGPIPE)
            continue;
        if (number == SIGCONT && relay->is_raw && is_in_foreground(relay))
            make_raw(relay);
        if (number == SIGWINCH || number == SIGCONT)
            copy_size(relay);
        /* What a terminal or a shell sends is for the whole job. A new size sends its own. */
        bool from_terminal = info.ssi_code == SI_KERNEL;
        if (from_terminal && (number == SIGWINCH || ioctl(relay->master, TIOCSIG, number) == 0))
            continue;
        kill(number == SIGCONT || number == SIGHUP ? -relay->job : relay->job, number);
    }
}

/* Until there is news of the job. */
static void carry(TerminalRelay *relay, int signals, int news)
{
    enum { USERS, MASTER, SIGNALS, NEWS, PIPES };
    for (;;) {
        take_keyboard(relay);
        struct pollfd events[PIPES + RELAYED_PIPES] = {
            [USERS] = {relay->users, relay->is_raw && !relay->waiting ? POLLIN : 0},
            [MASTER] = {relay->master, relay->waiting ? POLLIN | POLLOUT : POLLIN},
            [SIGNALS] = {signals, POLLIN},
            [NEWS] = {news, POLLIN}};
        for (size_t at = 0; at < RELAYED_PIPES; at++)
            events[PIPES + at] = relay->pipes[at].has_room
                                     ? (struct pollfd){relay->pipes[at].from, POLLIN}
                                     : (struct pollfd){relay->pipes[at].to, POLLOUT};
        /* No signal tells a running job that it was brought to the foreground. */
        (void)poll(events, ARRAY_LEN(events),
                   relay->wants_keys && !relay->is_raw ? LOOK_AGAIN_MS : -1);
        pass_signals(relay, signals);
        if (events[NEWS].revents)
            return;
        for (size_t at = 0; at < RELAYED_PIPES; at++)
            if (events[PIPES + at].revents && relay->pipes[at].has_room)
                pass_piped(relay, &relay->pipes[at]);
            else if (events[PIPES + at].revents)
                relay->pipes[at].has_room = true;
        if (events[MASTER].revents & POLLIN)
            pass_output(relay);
        if (events[USERS].revents & ~POLLIN)
            hang_up(relay);
        else if (events[USERS].revents || (events[MASTER].revents & POLLOUT))
            pass_keys(relay);
    }
}

/* Every signal is blocked. `news` brings a siginfo_t when the job starts, stops or ends. Returns
 * the job's exit status, or minus its signal. */
static int run_relay(TerminalRelay *relay, int news)
{
    AUTO_CLOSE int signals = signals_open();
    int exit = RUN_NO_WALL;
    for (siginfo_t job; read(news, &job, sizeof job) == sizeof job; carry(relay, signals, news)) {
        relay->job = job.si_pid;
        if (job.si_code == CLD_STOPPED) {
            stop_too(relay, job.si_status);
        } else if (job.si_code != CLD_CONTINUED) {
            exit = job.si_code == CLD_EXITED ? job.si_status : -job.si_status;
            break;
        }
    }
    hand_back(relay);
    return exit;
}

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

bool agent_terminal_open(Error *error)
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
    copy_modes(&relay);

    sigset_t mask = signals_block();
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    AUTO_CLOSE int channel = -1;
    pid_t leader = process_fork_joined(SIGKILL, &channel);
    if (leader > 0) {
        fd_close(&own);
        let_streams_go();
        int exit = run_relay(&relay, channel);
        fd_close(&channel);
        process_wait(leader, NULL);
        (void)signal(SIGPIPE, SIG_IGN);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        drain_pipes(&relay);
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
