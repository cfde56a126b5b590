/* Carries bytes between the agent, through TLS or not, and the HTTP server. */
#pragma once

#include <openssl/ssl.h>
#include <stdbool.h>

/* Its socket does not block. */
typedef struct {
    int fd;
    SSL *tls; /* or NULL */
} Stream;

enum { STREAM_PATIENCE_MS = 30 * 1000 };

bool stream_handshake(const Stream *agent);

/* Until the server has closed and all that it said is sent, or the agent is gone. Tells whether
 * the agent sent anything. */
bool stream_carry(const Stream *agent, const Stream *server);
