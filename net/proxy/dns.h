/* The name service inside the cage, which asks no one: a lookup would itself carry data out. */
#pragma once

#include "net/proxy/state.h"

/* Answers DNS questions on a TCP connection until it ends: every A question with
 * AGENT_ANY_NAME_HOST, and any other with no data. */
void dns_serve(const Proxy *proxy, int connection);
