/* What a workspace consists of. */
#pragma once

#include "engine/policy/policy.h"

/* What a new home holds, as .profile. */
#define WORKSPACE_PROFILE "PATH=${CAGECHECK_PATH:-$PATH}\n"

/* Paths are absolute, with links resolved. */
typedef struct {
    const Policy *policy; /* by which it was found, and which its agent is held to */
    const char *branch;
    const char *repo;     /* the user's repository */
    const char *upstream; /* its origin's URL without credentials, or else itself */
    const char *default_branch;
    const char *folder; /* holds the next three, and is closed to every agent */
    const char *clone, *home;
    const char *origin; /* the supervisor's bare repository */
    Strings lacks;      /* if this call made it: what the clone is without, in words for the user */
    int lock;           /* held, so that it is not removed while in use */
    _Atomic uint64_t *refusals; /* of this run, shared by the supervisor's processes; or NULL */
} Workspace;
