/* Carries bytes between the agent, through TLS or not, and the HTTP server. */
#pragma once

#include <openssl/ssl.h>
#include <stdbool.h>

/* Its socket does not block. */
typedef struct {
    int fd;
    SSL *tls; /* or NULL */
} End;

/* The first byte, which stays to be read; -1 if the agent hangs up, and -2 if it stays silent. */
enum { PUMP_CLOSED = -1, PUMP_SILENT = -2, PUMP_PATIENCE_S = 30 };
int pump_peek(int fd);

bool pump_handshake(const End *agent);

/* Until the server has closed and all that it said is sent, or the agent is gone. Tells whether
 * the agent sent anything. */
bool pump_run(const End *agent, const End *server);

/* Says goodbye and, for a while, drops what the agent is still sending. To close on unread bytes
 * would reset the connection, and the agent would lose the refusal of its upload. */
void pump_linger(const End *agent);
