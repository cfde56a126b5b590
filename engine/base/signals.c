#include "engine/base/signals.h"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

sigset_t signals_block(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    return before;
}

int signals_open(void)
{
    sigset_t all;
    sigfillset(&all);
    return signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
}

void signals_let_through(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

_Noreturn void signals_end_as(int exit)
{
    if (exit >= 0)
        _exit(exit);
    /* The command has left its own core dump. */
    prctl(PR_SET_DUMPABLE, 0);
    (void)signal(-exit, SIG_DFL);
    kill(getpid(), -exit);
    signals_let_through(-exit);
    _exit(128 - exit);
}
