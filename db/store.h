/* A receipt's way into the database and back. Call these inside a transaction. */
#pragma once

#include "db/chain.h"
#include "db/record.h"

/* Appends record->receipt to the chain, and sets its position. */
bool store_write(Db *db, Record *record, Error *error);

/* Appends what an agent did. A search finds it by `words`, which may be NULL. */
bool store_event(Db *db, Link link, const char *words, Error *error);

/* Appends a decision. A search finds its receipt by the note. */
bool store_decision(Db *db, Link link, Error *error);

/* Keeps words beside a link that is no receipt, for a search to find it by. */
bool store_words(Db *db, int64_t position, const char *words, Error *error);

/* Stores the record's text anew, now that parts were taken out, under an erasure that covers what
 * is left. erase_finish follows. */
bool store_trim(Db *db, Record *record, Error *error);

/* The one receipt whose id starts so. */
bool store_find(Db *db, const char *prefix, int64_t *position, Error *error);

/* Sets the position, id and verdict of the newest check of the record's bytes, if there is one. */
bool store_find_newest(Db *db, Record *record, Error *error);

/* Fills in a record's receipt from its position. Text that differs from what the chain covers is an
 * error. The caller frees the record either way. */
bool store_read(Db *db, Record *record, Error *error);

/* Whether the chain says that some or all of its text was erased. */
bool store_has_erasure(Db *db, const Record *record, bool *has, Error *error);

/* The newest position that has a text or a note, whether or not the chain reaches it. */
bool store_last_text(Db *db, int64_t *position, Error *error);
