/* A stored receipt, with what has been decided about its bytes. */
#pragma once

#include "db/db.h"
#include "engine/receipt/json.h"

#define AUTO_RECORD CLEANUP(record_free)

typedef enum { DECISION_NONE, DECISION_APPROVED, DECISION_REJECTED } DecisionState;

/* With DECISION_NONE, the rest is NULL. */
typedef struct {
    DecisionState state;
    const char *by, *at;
    const char *note;    /* masked; NULL if none was given */
    const char *receipt; /* the id of the receipt that the person was looking at */
} Decision;

/* All NULL if the bytes were never released. */
typedef struct {
    const char *by, *at, *path;
} Release;

/* The receipt's arena owns everything. `Record record = {0}` may be freed. */
typedef struct {
    Receipt receipt;
    int64_t position; /* in the chain */

    /* Its text was erased: only id, at, origin, name, sha256 and verdict are left. */
    bool erased;
    /* An input that held forgotten code was emptied, and what the run made of it erased. */
    bool trimmed;
    /* Set where reading failed because its text is not what the chain covers. */
    bool altered;

    /* The newest decision on these bytes since this check, on whichever receipt it was made. An
     * approval never covers a BLOCKED receipt, and lapses when a later check blocks the bytes. */
    Decision decision;
    /* The newest decision on these bytes from before this check. */
    Decision earlier;
    /* The newer of those two, unless it is an approval and a check has blocked the bytes since. */
    Decision current;
    Release released; /* the newest release of these bytes */

    /* The ids of the newest BLOCKED receipts of the same bytes after and before this one, or NULL.
     * The first forbids approval; the second deserves a warning. */
    const char *blocked_later, *blocked_earlier;

    /* By project_approval.h; or NULL. A module that is no longer as this check saw it, which
     * forbids approval, and why the newest approval of these bytes does not stand. */
    const char *changed_module, *lapse;
} Record;

/* `id` may be any unique prefix. On failure there is nothing to free. */
bool record_load(Db *db, const char *id, Record *record, Error *error);

/* Brings what has been decided about its bytes up to date, and drops text that was erased. */
bool record_catch_up(Db *db, Record *record, Error *error);

void record_free(Record *record);

/* What `check --json` and `show --json` print. The caller owns it. */
json_t *record_to_json(const Record *record);

/* The caller owns it. */
json_t *decision_to_json(const Decision *decision);

/* "undecided", "approved", "rejected" */
const char *decision_state_name(DecisionState state);
bool decision_state_find(const char *name, DecisionState *state);
