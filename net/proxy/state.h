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
    Vault *echoes;   /* the values of the granted tokens alone; or NULL */
    sem_t *searches; /* a few threads at a time, which bounds the memory for what they unpack */
    Authority authority;
    const char *forge_repo; /* or NULL */
    Host forge_host;        /* of the user's origin; its name may be NULL */
    const char *branch;
    bool is_granted;  /* it serves a run with grants, and no agent */
    bool is_for_real; /* one of those, of which only the hosts are judged */
    Bounds bounds;
} Proxy;
