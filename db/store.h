/* A receipt's way into the database and back, for the files of db/ alone. Call these inside a
 * transaction. */
#pragma once

#include "db/record.h"

/* Appends record->receipt to the chain, and fills in the rest of the record. */
bool store_write(Db *db, Record *record, Error *error);

/* Stores the record's text anew, now that parts were taken out, under an erasure that covers what
 * is left. The caller rebuilds the search index and drops the inputs that nobody uses. */
bool store_trim(Db *db, Record *record, Error *error);

/* Fills in the rest of a record from its position. Text that differs from what the chain covers is
 * an error. The caller frees the record either way. */
bool store_read(Db *db, Record *record, Error *error);

/* The same, without what has been decided. */
bool store_read_text(Db *db, Record *record, Error *error);

/* A record that was read before, as the database holds it now. The caller frees it either way. */
bool store_read_again(Db *db, const Record *record, Record *stored, Error *error);

/* Brings what has been decided about the record's bytes up to date. */
bool store_read_decisions(Db *db, Record *record, Error *error);
