/* `cagecheck-net proxy`: the only way out of an agent's cage. engine/egress/wire.h says how
 * it is started and spoken to.
 *
 * A connection has two threads. One, in connection.c, ends TLS and pumps plain bytes to the other,
 * where libmicrohttpd parses them for server.c. That holds each request whole, has judge.c decide,
 * and lets libcurl write it anew in upstream.c. So no byte is sent on that was not parsed and
 * scanned. */
#pragma once

#include "engine/egress/hosts.h"
#include "engine/egress/vault.h"
#include "net/proxy/authority.h"
#include "net/proxy/tokens.h"

/* Fixed before the first thread starts. */
typedef struct {
    Arena arena;
    Policy policy;
    Hosts hosts;
    Vault *vault;
    Tokens tokens;
    Authority authority;
    const char *forge_repo; /* or NULL */
    Host forge_host;        /* of the user's origin; its name may be NULL */
    const char *branch;
} Proxy;

int proxy_main(void);
