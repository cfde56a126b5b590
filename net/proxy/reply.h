/* One answer on its way to the agent, be it the server's or the proxy's own. Its framing is always
 * the proxy's. Each function is false once the agent is gone. */
#pragma once

#include "net/proxy/request.h"
#include "net/proxy/stream.h"

/* Set the first block, and leave the rest zero. */
typedef struct {
    Stream *agent;
    bool is_to_head; /* the request's method is HEAD */
    bool is_old;     /* it speaks HTTP/1.0, which has no chunks */
    bool closes;     /* the connection ends after it */

    bool has_started, has_body, is_chunked, is_whole;
} Reply;

/* `length` is the body's, or -1 if it is not known. */
bool reply_start(Reply *reply, int status, const char *phrase, const Headers *headers,
                 int64_t length);
bool reply_add(Reply *reply, Bytes piece);
bool reply_end(Reply *reply);

/* All three at once. */
void reply_with(Reply *reply, int status, const Headers *headers, const char *body);
