#include "engine/command/relay.h"

#include "engine/base/file.h"
#include "engine/base/process.h"
#include "engine/base/signals.h"
#include "engine/sandbox/family.h"

#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum { SAY_SIGNAL, SAY_ALL_TOLD, SAY_STOP, SAY_GO_ON, SAY_EXIT } Saying;

typedef struct {
    Saying kind;
    int value;
    pid_t sender; /* of a signal; 0 for the terminal */
} Message;

static void say(int channel, Message message)
{
    (void)send(channel, &message, sizeof message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* The signal is made pending first. If the command has gone on since, either that message is here
 * by now, or the SIGCONT that follows it will cancel the stop. */
static void stop_by(int number, int channel)
{
    (void)signal(number, SIG_DFL);
    kill(getpid(), number);
    if (poll(&(struct pollfd){channel, POLLIN}, 1, 0) > 0)
        kill(getpid(), SIGCONT);
    signals_let_through(number);
}

static void pass_on(int signals, int channel, pid_t monitor)
{
    struct signalfd_siginfo info;
    while (read(signals, &info, sizeof info) == sizeof info) {
        pid_t sender = (pid_t)info.ssi_pid;
        if (sender == monitor && info.ssi_code == SI_QUEUE)
            say(channel, (Message){SAY_ALL_TOLD, info.ssi_int});
        if (info.ssi_signo != SIGCHLD && sender != monitor && sender != getpid())
            say(channel, (Message){SAY_SIGNAL, (int)info.ssi_signo, sender});
    }
}

/* It holds no stream open, so a reader sees their end when the command closes them. */
static _Noreturn void stand_in(pid_t monitor, int channel)
{
    dup2(channel, 0);
    close_range(1, ~0U, 0);
    channel = 0;
    int signals = signals_open();
    Message last = {SAY_GO_ON}, next;
    for (;;) {
        struct pollfd events[] = {{channel, POLLIN}, {signals, POLLIN}};
        (void)poll(events, ARRAY_LEN(events), -1);
        pass_on(signals, channel, monitor);
        if (!events[0].revents)
            continue;
        ssize_t got = recv(channel, &next, sizeof next, 0);
        if (got < 0 && errno == ECONNRESET) /* the monitor left a signal unread */
            continue;
        if (got != sizeof next)
            break;
        last = next;
        if (last.kind == SAY_STOP)
            stop_by(last.value, channel);
    }
    int status = 0;
    process_wait(monitor, &status);
    if (WIFSIGNALED(status)) {
        family_end();
        signals_end_as(-WTERMSIG(status));
    }
    signals_end_as(last.kind == SAY_EXIT ? last.value : WEXITSTATUS(status));
}

bool relay_start(Relay *relay, Error *error)
{
    *relay = (Relay){.front = getpid()};
    relay->mask = signals_block();
    relay->child_ignored = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    int ends[2];
    pid_t monitor = -1;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0 ||
        prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 || (monitor = fork()) < 0)
        return error_set(error, "cannot start a process: %m");
    if (monitor)
        stand_in(monitor, ends[0]);
    fd_close(&ends[0]);
    relay->channel = ends[1];
    relay->signals = signals_open();
    /* Under a name of its own, so that a signal to every `cagecheck` is one to the front alone. */
    return (relay->signals >= 0 && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 &&
            prctl(PR_SET_NAME, "cage-witness") == 0) ||
           error_set(error, "cannot watch over a process: %m");
}

void relay_listen(Relay *relay)
{
    struct signalfd_siginfo info;
    while (read(relay->signals, &info, sizeof info) == sizeof info) {
        relay->heard[info.ssi_signo].sender = (pid_t)info.ssi_pid + 1;
        relay->heard[info.ssi_signo].untold = true;
    }
}

/* The highest signal is read last, so the answer comes after whatever is pending now. */
static bool ask_front(const Relay *relay, int number)
{
    return getppid() == relay->front &&
           sigqueue(relay->front, SIGRTMAX, (union sigval){number}) == 0;
}

/* A signal to the whole process group, such as the terminal's, has reached the monitor before the
 * front, and the command too. Two of a kind can merge here and not there, so what was heard stands
 * until the front has told all that it had. */
bool relay_forward(Relay *relay, pid_t command)
{
    Message message;
    ssize_t got;
    while ((got = recv(relay->channel, &message, sizeof message, MSG_DONTWAIT)) == sizeof message) {
        relay_listen(relay);
        Heard *heard = &relay->heard[message.value];
        bool to_group = heard->sender == message.sender + 1;
        if (message.kind == SAY_ALL_TOLD) {
            heard->asked -= heard->asked > 0;
        } else {
            heard->untold &= !to_group;
            heard->asked += to_group && ask_front(relay, message.value);
            if (command > 0 && !(to_group && getpgid(command) == getpgrp()))
                kill(command, message.value);
        }
        if (!heard->untold && !heard->asked)
            heard->sender = 0;
    }
    return got < 0 && errno == EAGAIN;
}

/* Once the front is gone, its id may be a stranger's. */
static void signal_front(const Relay *relay, int number)
{
    if (getppid() == relay->front)
        kill(relay->front, number);
}

void relay_mirror(const Relay *relay, int status)
{
    if (WIFCONTINUED(status)) {
        say(relay->channel, (Message){SAY_GO_ON});
        signal_front(relay, SIGCONT);
    } else if (WSTOPSIG(status) == SIGSTOP) {
        signal_front(relay, SIGSTOP);
    } else {
        say(relay->channel, (Message){SAY_STOP, WSTOPSIG(status)});
    }
}

void relay_finish(Relay *relay, int exit)
{
    say(relay->channel, (Message){SAY_EXIT, exit});
    signal_front(relay, SIGCONT);
}
