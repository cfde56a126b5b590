/* The real server's side of one connection of the agent's, through libcurl. Each piece of an answer
 * is passed on before the next is read, so an agent that reads slowly slows the server down. */
#pragma once

#include "net/proxy/reply.h"

typedef struct Outbound Outbound;

/* Once, before any thread starts. */
bool outbound_prepare(Error *error);

Outbound *outbound_new(Bounds bounds);
void outbound_free(Outbound *outbound);

/* Sends a request that has been judged, and passes the answer on. If the reply has not started
 * afterwards, the request's refusal says why. It stops waiting when the agent hangs up. */
void outbound_relay(Outbound *outbound, Request *request, Reply *reply);

/* The same, for an answer that the proxy itself reads. The body lies in the request's arena. */
Bytes outbound_fetch(Bounds bounds, Request *request);
