/* An agent's attempts on files, allowed or not, each as one link of the chain. */
#pragma once

#include "db/db.h"

typedef enum {
    ATTEMPT_READ,
    ATTEMPT_LISTED,
    ATTEMPT_WRITTEN,
    ATTEMPT_REFUSED, /* a rule said no */
    ATTEMPT_FAILED,  /* it could not be done */
} AttemptState;

/* A link cannot be erased, so nothing here may quote a file's content. */
typedef struct {
    const char *origin, *tool;
    const char *root, *path; /* the path as it was given */
    AttemptState state;
    const char *reason; /* or NULL */
    int64_t receipt;    /* the position of the receipt that stopped it, or 0 */
} Attempt;

/* Its text is masked, and a long path is shortened. */
bool attempt_record(Db *db, const Attempt *attempt, Error *error);
