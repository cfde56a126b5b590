/* The process outside an agent's cage that acts for it. It holds the proxy, gives each connection
 * to its service, and keeps the record. Every connection passes through it, so without it there is
 * no network. */
#pragma once

#include "app/agent/services.h"

typedef struct {
    int channel; /* takes events and connections, as engine/egress/channel.h sends them */
} Supervisor;

/* Records that this command starts. `folder` and `environment` are proxy_process_start's. No
 * database may be open. */
bool supervisor_start(Arena *arena, Supervised agent, const char *command, const char *folder,
                      Supervisor *supervisor, Strings *environment, Error *error);

/* Waits until all is recorded and its processes are gone. Fails if something was not recorded. */
bool supervisor_finish(Supervisor *supervisor, uint64_t *refusals, Error *error);
