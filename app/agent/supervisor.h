/* The process outside an agent's cage that acts for it. It holds the proxy, gives each connection
 * to its service, and keeps the record. Every connection passes through it, so without it there is
 * no network. */
#pragma once

#include "app/agent/services.h"

/* Records that this command starts. No database may be open. `channel` then takes events and
 * connections, as engine/egress/channel.h sends them.
 *
 * `folder` is private to this run, and the agent can read but not write it: the certificate of this
 * run's authority goes there. `environment` gets NAME=VALUE for what the agent needs: the proxy,
 * that certificate, and the placeholders. */
bool supervisor_start(Arena *arena, Supervised agent, const char *command, const char *folder,
                      int *channel, Strings *environment, Error *error);

/* Waits until all is recorded and its processes are gone. Fails if something was not recorded. */
bool supervisor_finish(int *channel, uint64_t *refusals, Error *error);
