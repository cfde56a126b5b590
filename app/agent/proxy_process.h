/* The supervisor's side of the proxy, which is `cagecheck-net proxy`. It listens on no port: it
 * serves only the connections that it is handed, and ends when the supervisor does. */
#pragma once

#include "engine/workspace/workspace.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;
    int channel; /* as engine/egress/channel.h describes it; -1 once the proxy is stopped */
} ProxyProcess;

/* `folder` is private to this run, and the agent can read but not write it: the certificate of this
 * run's authority goes there. `environment` gets NAME=VALUE for what the agent needs: the proxy,
 * that certificate, and the placeholders. */
bool proxy_process_start(Arena *arena, const Policy *policy, const Workspace *workspace,
                         const char *folder, ProxyProcess *proxy, Strings *environment,
                         Error *error);

/* Ends the proxy, with every connection, and waits for it. Take the events that are left first. */
void proxy_process_stop(ProxyProcess *proxy);
