/* What an agent says of itself and of its code. Nothing vouches for it, and nothing is decided by
 * it. Any part may be NULL. */
#pragma once

#include "engine/base/arena.h"

typedef struct {
    const char *agent;        /* "claude-code" */
    const char *conversation; /* the agent's own id for it */
    const char *purpose;
    const char *folder; /* where it works, absolute. A receipt keeps only its repository */
} Claim;

/* From now on, all that this process records was asked for so. The texts are not copied. */
void claim_set(Claim claim);

/* That claim: valid, masked and shortened. */
Claim claim_get(Arena *arena);

/* One name for an agent, whether its command, its hook or its MCP client gave this one. */
const char *claim_product(const char *agent);
