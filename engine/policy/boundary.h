/* Which rules a path breaks. The scan and the witness both ask here, so they cannot disagree. */
#pragma once

#include "engine/policy/policy.h"

typedef enum {
    ACCESS_PROBE,   /* stat, exists */
    ACCESS_READ,    /* open for reading, list */
    ACCESS_WRITE,   /* create, overwrite, append */
    ACCESS_DESTROY, /* delete, truncate, move away, change mode, owner or times */
} Access;

/* `path` is normal, with ~ expanded: absolute, or relative to the snippet's working folder. `own`
 * says that the snippet provably made it, or that this very call makes it anew, which counts only
 * inside the working folder. Anything from tempfile is not worth asking about. */
RuleSet boundary_judge(const Policy *policy, const char *path, Access access, bool own);

/* The system's public data and harmless devices, open to every snippet. Ends with a NULL path. */
typedef struct {
    const char *path;
    bool writable;
} SystemPath;

extern const SystemPath boundary_system_paths[];
