/* What a command is asked to run with, and the boundary that follows from it. */
#pragma once

#include "engine/command/enclosure.h"
#include "engine/egress/gateway.h"
#include "engine/policy/policy.h"
#include "engine/receipt/command_run.h"

typedef struct {
    Strings argv; /* argv[0] is looked for on PATH */
    /* Paths are relative or absolute, and what is not there is skipped. */
    Strings allowed; /* files, folders and sockets */
    Strings secrets; /* paths and variables that it gets after all */
    Strings needed;  /* more of them, from presets */
    bool allow_all, with_secrets, no_net;
    bool private_tmp;           /* what it leaves in its TMPDIR is thrown away */
    const Enclosure *enclosure; /* in place of all those, or NULL */
    Gateway *gateway; /* to the only hosts that it may reach, for run_start to open; or NULL */
    const Policy *policy;

    /* Told, before the command starts, of a wall that is weaker here than usual. */
    void (*warn)(const char *message);
} RunRequest;

/* Works the boundary out, and runs nothing. It fails for an allowed path that covers the policy or
 * the database. */
bool run_boundary(const RunRequest *request, Arena *arena, RunBoundary *boundary, Error *error);
