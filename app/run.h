/* A command in the cage, on record. */
#pragma once

#include "app/record.h"
#include "engine/command/run.h"

/* Runs a command in the cage, and records it. `*exit` is always set, as CommandRun's is, and the
 * record is always to be freed. If the command ran and could not be recorded, this fails, `*exit`
 * is still the command's, and the record holds the receipt, with no position. */
bool run_and_record(Db *db, const RunRequest *request, Relay *relay, Record *record, int *exit,
                    Error *error);
