/* A check made again from its receipt. */
#pragma once

#include "app/record.h"

/* Checks a receipt's source again with its stored inputs and policy. `original` is the source as it
 * was first given, which is needed where the stored one is masked; `python` replaces the receipt's
 * interpreter. Either may be NULL. A rehearsal is made again on its folders as they are now.
 *
 * The same result, by receipt_compare, is recorded as a replay of that receipt, so that it neither
 * asks for review again nor undoes a decision, and `again` has no position. A different one is a
 * receipt of its own. */
bool replay_record(Db *db, const Record *record, const Bytes *original, const char *python,
                   Record *again, Error *error);
