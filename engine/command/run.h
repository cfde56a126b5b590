/* Cages any command, so that it reads no secret and writes only where it is allowed. */
#pragma once

#include "engine/command/enclosure.h"
#include "engine/command/relay.h"
#include "engine/policy/policy.h"
#include "engine/receipt/command_run.h"

typedef struct {
    Strings argv; /* argv[0] is looked for on PATH */
    /* Paths are relative or absolute, and what is not there is skipped. */
    Strings allowed; /* files, folders and sockets */
    Strings secrets; /* paths and variables that it gets after all */
    Strings needed;  /* more of them, from presets */
    bool allow_all, with_secrets, no_net;
    bool private_tmp;           /* give it a TMPDIR of its own, which is removed afterwards */
    const Enclosure *enclosure; /* in place of all those, or NULL */
    const Policy *policy;

    /* Told, before the command starts, of a wall that is weaker here than usual. */
    void (*warn)(const char *message);
} RunRequest;

/* Works the boundary out, and runs nothing. It fails for an allowed path that covers the policy or
 * the database. */
bool run_boundary(const RunRequest *request, Arena *arena, RunBoundary *boundary, Error *error);

enum { RUN_NO_WALL = 2, RUN_CANNOT_EXECUTE = 126, RUN_NOT_FOUND = 127 };

/* Runs it to its end, after relay_start. The result is in the arena, and is raw: not masked, and
 * not always UTF-8. On failure nothing ran, and `result->exit` is one of the three above. */
bool run_command(const RunRequest *request, Relay *relay, Arena *arena, CommandRun *result,
                 Error *error);
