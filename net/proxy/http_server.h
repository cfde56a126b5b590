/* The agent's requests on one connection: each is held whole, judged, and refused or sent on. */
#pragma once

#include "net/proxy/state.h"
#include "net/proxy/stream.h"

typedef struct {
    const char *tunnel; /* the agent ended with a CONNECT to here, which is still unanswered */
    bool spoke_http;
    bool malformed; /* it sent something that could not be parsed */
} Served;

/* Returns when the connection has ended, or is to become a tunnel. */
Served http_server_run(const Proxy *proxy, const Arrival *arrival, Stream *agent, Arena *arena);
