/* Makes this process stand in for a command: to whoever started it, it takes signals, stops and
 * ends as the command does. The work goes on in a child, the monitor, which can therefore end the
 * command and record it even if this process is killed. */
#pragma once

#include "engine/base/error.h"

#include <signal.h>
#include <sys/types.h>

/* A signal that reached the monitor too, and so the whole process group. */
typedef struct {
    pid_t sender;   /* plus one; 0 if there is no such signal */
    bool untold;    /* the front has yet to tell of it */
    unsigned asked; /* how often the front has yet to answer that it has told all */
} Heard;

typedef struct {
    pid_t front; /* the process that was started */
    int channel; /* to it; readable when it passes a signal on, or is gone */
    int signals; /* the monitor's own, which are all blocked */
    Heard heard[NSIG];
    sigset_t mask;      /* as inherited, for the command */
    bool child_ignored; /* so was SIGCHLD */
} Relay;

/* Returns in the monitor. Call it before a database is opened. */
bool relay_start(Relay *relay, Error *error);

/* Has the front end with this status, or by minus this signal, once the monitor has exited. */
void relay_finish(Relay *relay, int exit);

/* For engine/command. */

/* Passes on what the front was sent. False if the front is gone. */
bool relay_forward(Relay *relay, pid_t command);

/* Empties `signals`. */
void relay_listen(Relay *relay);

/* Has the front stop, or go on, as this wait status says that the command did. */
void relay_mirror(const Relay *relay, int status);
