/* Erases a source from the record, and leaves the chain whole. */
#pragma once

#include "db/erase.h"

#define AUTO_FORGETTING CLEANUP(forget_free)

/* What there is to erase, or was. Start with `Forgetting forgetting = {0}`. */
typedef struct {
    Arena arena;
    Positions checks;  /* the receipts of these bytes that hold their text */
    Positions holders; /* other receipts that have it as input, argument, module or output */
    StoredNotes notes; /* of decisions on any of those, and others that hold the source */
    Strings copies;    /* the hashes of the inputs that hold it */
    Strings stages;    /* the ids of the rehearsals whose staged files and way back go */
    size_t staged;     /* how many of those have not expired */
    int64_t searched;  /* the position up to which receipts were looked at */
} Forgetting;

/* Changes nothing. Another call looks only at what was recorded since. */
bool forget_find(Db *db, const Record *record, Forgetting *found, Error *error);

/* Erases the source, inputs, output and findings of every receipt of these bytes, the notes of the
 * decisions on them, the staged files and the way back of its rehearsals, and the copies that other
 * checks and the console had, and records each erasure. Then it rewrites the file, so that no stale
 * page keeps a copy. That takes time in proportion to the database, and others wait. If it fails or
 * is cut short, calling it again finishes the work. */
bool forget_erase(Db *db, const Record *record, Forgetting *found, Error *error);

void forget_free(Forgetting *found);
