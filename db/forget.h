/* Erases a source from the record, and leaves the chain whole. */
#pragma once

#include "db/record.h"

#define AUTO_FORGETTING CLEANUP(forget_free)

typedef VEC(int64_t) Positions;

/* What there is to erase, or was. Start with `Forgetting forgetting = {0}`. */
typedef struct {
    Arena arena;
    Positions checks;  /* the receipts of these bytes that hold their text */
    Positions holders; /* other receipts, with an input that holds the source */
    int64_t notes;     /* of decisions on these bytes */
    Strings copies;    /* the hashes of those inputs */
    int64_t searched;  /* the position up to which inputs were looked at */
} Forgetting;

/* Changes nothing. Another call looks only at what was recorded since. */
bool forget_find(Db *db, const Record *record, Forgetting *forgetting, Error *error);

/* Erases the source, inputs, output and findings of every receipt of these bytes, the notes of the
 * decisions on them, and the copies that other checks had as input, and records each erasure. Then
 * it rewrites the file, so that no stale page keeps a copy. That takes time in proportion to the
 * database, and others wait. If it fails or is cut short, calling it again finishes the work. */
bool forget_erase(Db *db, const Record *record, Forgetting *forgetting, Error *error);

/* The same, counting the receipts that it changed. */
bool forget_source(Db *db, const Record *record, size_t *count, Error *error);

void forget_free(Forgetting *forgetting);
