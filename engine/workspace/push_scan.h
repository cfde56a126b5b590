/* Looks for secrets in all that a push would add to upstream, and for a change to its approvals. */
#pragma once

#include "engine/egress/vault.h"
#include "engine/git/git.h"

typedef struct {
    size_t commits;     /* that upstream's branches lack */
    const char *rule;   /* "push_secret", "unscannable" or "policy_tamper"; NULL if it may go on */
    const char *reason; /* what was found and where. It quotes no secret */
} PushScan;

/* `call` sees the pushed objects, in a repository whose branches are upstream's. Fails where the
 * push cannot be scanned whole. */
bool push_scan(Arena *arena, const GitCall *call, const Vault *vault, const char *commit,
               PushScan *result, Error *error);
