/* What every connection of the proxy reads. */
#pragma once

#include "engine/egress/vault.h"
#include "net/proxy/authority.h"
#include "net/proxy/request.h"

#include <semaphore.h>

/* Fixed before the first thread starts. */
typedef struct {
    Arena arena;
    Policy policy;
    Hosts hosts;
    Vault *vault;
    sem_t *searches; /* a few threads at a time, which bounds the memory for what they unpack */
    Authority authority;
    const char *forge_repo; /* or NULL */
    Host forge_host;        /* of the user's origin; its name may be NULL */
    const char *branch;
} Proxy;
