/* The supervisor's side of the proxy, which is `cagecheck-net proxy`. It listens on no port: it
 * serves only the connections that it is handed, and ends when the supervisor does. */
#pragma once

#include "engine/workspace/event.h"
#include "engine/workspace/workspace.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;
    int channel; /* readable when there is an event, or the proxy is gone */
} Egress;

/* `folder` is private to this run, and the agent can read but not write it: the certificate of this
 * run's authority goes there. Appends NAME=VALUE for what the agent needs: the proxy, that
 * certificate, and the placeholders. */
bool egress_start(Arena *arena, const Policy *policy, const Workspace *workspace,
                  const char *folder, Egress *egress, Strings *environment, Error *error);

/* Gives the proxy its end of a TCP connection, and never waits. `destination` is the ADDRESS:PORT
 * that the agent connected to. False if the proxy is gone or full. */
bool egress_hand_over(const Egress *egress, int connection, const char *destination);

/* The next event, in the arena. False if the proxy is gone. */
bool egress_receive(const Egress *egress, Arena *arena, AgentEvent *event);

/* Ends the proxy, with every connection, and waits for it. Take the events that are left first. */
void egress_stop(Egress *egress);
