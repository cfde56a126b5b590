#include "app/agent/terminal_relay.h"

#include "engine/base/file.h"
#include "engine/base/signals.h"
#include "engine/command/run.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { LOOK_AGAIN_MS = 100, PIECE = 16384, MOST_PIECES_LEFT = 16 };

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
void terminal_relay_prepare(const TerminalRelay *relay)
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

void terminal_relay_drain(TerminalRelay *relay)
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

int terminal_relay_run(TerminalRelay *relay, int news)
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
