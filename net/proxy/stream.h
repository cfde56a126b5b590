/* Carries bytes between the agent, through TLS or not, and the HTTP server. */
#pragma once

#include <openssl/ssl.h>
#include <stdbool.h>

/* Its socket does not block. */
typedef struct {
    int fd;
    SSL *tls; /* or NULL */
} Stream;

/* The first byte, which stays to be read; -1 if the agent hangs up, and -2 if it stays silent. */
enum { STREAM_CLOSED = -1, STREAM_SILENT = -2, STREAM_PATIENCE_S = 30 };
int stream_peek(int fd);

bool stream_handshake(const Stream *agent);

/* Until the server has closed and all that it said is sent, or the agent is gone. Tells whether
 * the agent sent anything. */
bool stream_carry(const Stream *agent, const Stream *server);

/* So that the agent does not lose the refusal of an upload that it is still sending. */
void stream_hang_up(const Stream *agent);
