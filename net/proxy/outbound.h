/* The real server's side of one connection of the agent's, through libcurl. It reads only when it
 * is asked for more, so an agent that reads slowly slows the server down. */
#pragma once

#include "net/proxy/request.h"

#include <sys/types.h>

typedef struct Outbound Outbound;

typedef struct {
    long status;
    Headers headers; /* those to pass on */
    int64_t length;  /* of the body; -1 if it is not known */
} Response;

/* Once, before any thread starts. Servers are verified by the policy's `trust` files, and by the
 * system's authorities or the user's SSL_CERT_FILE. */
bool outbound_prepare(const Policy *policy, Error *error);

/* Also by the authorities in this file, if it is one. */
void outbound_trust_later(Arena *arena, const char *path);

/* It gives up waiting when the socket `watched` hangs up. */
Outbound *outbound_new(int watched, Bounds bounds);
void outbound_free(Outbound *outbound);

/* Sends a request that has been judged, and waits for the head of the response. After NULL the
 * request's refusal says why. The request must live until outbound_finish. */
const Response *outbound_send(Outbound *outbound, Request *request);

/* Waits for some of the body. 0 at its end, and -1 if it was cut off. */
ssize_t outbound_read(Outbound *outbound, char *out, size_t room);

/* Drops what is left of the response. A connection that served all of it is kept. */
void outbound_finish(Outbound *outbound);
