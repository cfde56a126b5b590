/* The process outside an agent's cage that acts for it. It holds the proxy, gives each connection
 * to its service, and keeps the record. Every connection passes through it, so without it there is
 * no network. */
#pragma once

#include "engine/egress/event.h"
#include "engine/workspace/workspace.h"

typedef struct {
    int channel;
} Supervisor;

/* Records that this command starts. `folder` and `environment` are proxy_process_start's. No
 * database may be open. */
bool supervisor_start(Arena *arena, const Policy *policy, const Workspace *workspace,
                      const char *command, const char *folder, Supervisor *supervisor,
                      Strings *environment, Error *error);

bool supervisor_connect(const Supervisor *supervisor, int connection, const char *destination);

/* An event is a refusal if it has a rule. */
void supervisor_record(const Supervisor *supervisor, const AgentEvent *event);

/* Waits until all is recorded and its processes are gone. Fails if something was not recorded. */
bool supervisor_finish(Supervisor *supervisor, uint64_t *refusals, Error *error);
