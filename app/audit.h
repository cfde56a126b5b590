/* Checks and records. Every front end gets its verdicts here, so none is seen unrecorded. */
#pragma once

#include "db/record.h"
#include "engine/check/check.h"
#include "engine/command/run.h"

/* When it returns true, the receipt is on disk and survives a crash or a power cut. On failure
 * there is no verdict, and nothing to free. */
bool audit_check(Db *db, const CheckRequest *request, Record *record, Error *error);

/* Checks a receipt's source again with its stored inputs and policy. `original` is the source as it
 * was first given, which is needed where the stored one is masked; `python` replaces the receipt's
 * interpreter. Either may be NULL.
 *
 * The same result, by receipt_compare, is recorded as a replay of that receipt, so that it neither
 * asks for review again nor undoes a decision, and `again` has no position. A different one is a
 * receipt of its own. */
bool audit_replay(Db *db, const Record *record, const Bytes *original, const char *python,
                  Record *again, Error *error);

/* Runs a command in the cage, and records it. `*exit` is always set, as CommandRun's is, and the
 * record is always to be freed. If the command ran and could not be recorded, this fails, `*exit`
 * is still the command's, and the record holds the receipt, with no position. */
bool audit_run(Db *db, const RunRequest *request, Relay *relay, Record *record, int *exit,
               Error *error);
