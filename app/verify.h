/* Reads the whole record back, and finds the first place where it is not as it was written. */
#pragma once

#include "db/db.h"

typedef enum {
    FAULT_NONE,
    FAULT_CHANGED,
    FAULT_MISSING,
    FAULT_REORDERED,
    FAULT_CUT_OFF, /* the earlier head is not in the chain */
} FaultKind;

/* Its text is in the arena, and is untrusted. */
typedef struct {
    int64_t records;  /* that are whole, from the first on */
    const char *head; /* the hash of the last of those, or NULL */
    int64_t earlier;  /* the position of the earlier head, or 0 */

    FaultKind fault;
    int64_t position;    /* of the fault */
    const char *id;      /* of the record that stands there, or NULL */
    const char *message; /* names the record at fault, or else counts the records */
} Verification;

/* `earlier_head` is a hash in lower case, or NULL. It fails only if the database cannot be read. */
bool verify_record(Db *db, const char *earlier_head, Arena *arena, Verification *result,
                   Error *error);

/* "changed", "missing", "reordered", "cut_off"; NULL for no fault. */
const char *verify_fault_name(FaultKind fault);

/* What a whole chain does not show, for whoever prints the result. */
#define VERIFY_LIMITS                                                                              \
    "The chain has no key. Whoever can write this file can cut off its end or rewrite all of it, " \
    "and only a head that was kept elsewhere shows that."
