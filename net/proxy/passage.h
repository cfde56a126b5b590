/* Carries plain TCP, which is not searched: for a command that runs for real, what is not HTTP to a
 * granted port; for an agent, all that goes to a service that its policy names. */
#pragma once

#include "net/proxy/state.h"

#include <netinet/in.h>

/* An address that stands for this granted name alone; or 0. */
in_addr_t passage_address(const Proxy *proxy, const char *name);

/* False, with nothing read, if the connection is left to the HTTP server. */
bool passage_carry(const Proxy *proxy, Host address, int command);
