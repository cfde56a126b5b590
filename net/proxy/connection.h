/* One connection of the agent's: tells names, TLS and HTTP apart, and refuses anything else. */
#pragma once

#include "net/proxy/state.h"

/* Takes the descriptor, and serves it in a thread. `destination` is the ADDRESS:PORT that the agent
 * connected to. */
void connection_start(const Proxy *proxy, int fd, const char *destination);

/* False if one is still open after a few seconds. */
bool connection_wait_for_all(void);
