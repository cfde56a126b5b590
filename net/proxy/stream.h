/* The agent's side of a connection, through TLS or not. */
#pragma once

#include "engine/base/buf.h"

#include <openssl/ssl.h>

typedef struct {
    int fd;         /* it blocks */
    SSL *tls;       /* or NULL */
    Buf held;       /* until the flush */
    bool is_corked; /* the kernel holds some back too */
} Stream;

enum { STREAM_PATIENCE_S = 30 };

bool stream_handshake(const Stream *stream);

/* Waits for some bytes. 0 at the end, and on failure. */
size_t stream_read(const Stream *stream, char *out, size_t room);

/* Writes leave in full packets, each of which wakes the agent once, and the rest at the flush. */
bool stream_write(Stream *stream, Bytes bytes);
bool stream_flush(Stream *stream);
