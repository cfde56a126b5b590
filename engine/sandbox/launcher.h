/* Starts and ends a sandbox. */
#pragma once

#include "engine/sandbox/sandbox.h"

/* Returns once the program runs. If a wall cannot be built or a probe of the self-test gets through
 * one, nothing runs. Close the sandbox either way.
 *
 * A rehearsal confines the calling thread for good, and only that thread can serve it. For a
 * command or an agent, the calling process must reap orphans, has no other children, and gives up
 * for good the capabilities that the program lacks. */
bool sandbox_start(Sandbox *sandbox, Error *error);

typedef struct {
    int status;           /* the leader's, as from wait */
    uint64_t peak_memory; /* of the largest process, resident */
} SandboxEnd;

/* For a check or a rehearsal: kills whatever is left inside, and waits until it is gone. Others use
 * family.h. */
SandboxEnd sandbox_end(Sandbox *sandbox);

void sandbox_close(Sandbox *sandbox);
