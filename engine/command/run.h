/* Cages any command, so that it reads no secret and writes only where it is allowed. */
#pragma once

#include "engine/command/boundary.h"
#include "engine/command/relay.h"

enum { RUN_NO_WALL = 2, RUN_CANNOT_EXECUTE = 126, RUN_NOT_FOUND = 127 };

/* Starts the gateway's proxy, which is to be no child of the monitor, and then the relay. The
 * caller closes a gateway whose command is not run after all. */
bool run_start(const RunRequest *request, Relay *relay, Error *error);

/* Runs it to its end, after that. The result is in the arena, and is raw: not masked, and
 * not always UTF-8. On failure nothing ran, and `result->exit` is one of the three above. */
bool run_command(const RunRequest *request, Relay *relay, Arena *arena, CommandRun *result,
                 Error *error);
