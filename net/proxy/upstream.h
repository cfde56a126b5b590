/* The real server's side of one connection of the agent's, through libcurl. It reads only when it
 * is asked for more, so an agent that reads slowly slows the server down. */
#pragma once

#include "engine/base/error.h"
#include "net/proxy/request.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct Outbound Outbound;

typedef struct {
    long status;
    Headers headers; /* those to pass on */
    int64_t length;  /* of the body; -1 if it is not known */
} Response;

/* Once, before any thread starts. */
bool upstream_prepare(Error *error);

/* It gives up waiting when the socket `watched` hangs up. */
Outbound *upstream_new(int watched);
void upstream_free(Outbound *upstream);

/* Sends a request that has been judged, and waits for the head of the response. On failure the
 * request's refusal says why. The request must live until upstream_finish. */
bool upstream_send(Outbound *upstream, Request *request, const Strings *hidden, bool may_be_private,
                   Response *response);

/* Waits for some of the body. 0 at its end, and -1 if it was cut off. */
ssize_t upstream_read(Outbound *upstream, char *out, size_t room);

/* Drops what is left of the response. A connection that served all of it is kept. */
void upstream_finish(Outbound *upstream);
