/* One thing that an agent did or was refused, for the record. */
#pragma once

#include <stdbool.h>

/* Its text is raw: not masked, and not always UTF-8. It never quotes a value of the vault. */
typedef struct {
    bool refused;
    const char *rule;   /* the id of the rule that refused it, or NULL */
    const char *act;    /* "request", "push", "connect", "write", "read", ... */
    const char *target; /* a method and URL, a ref, an address or a path */
    const char *reason; /* one sentence, or NULL */
} AgentEvent;
