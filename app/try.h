/* Rehearses code on some folders, keeps its changes for `apply`, and records the verdict. */
#pragma once

#include "app/record.h"
#include "engine/change/stage.h"
#include "engine/rehearsal/code.h"

typedef struct {
    GivenCode code;
    const char *origin; /* "cli", "console" */
    const Policy *policy;
    Strings folders; /* it starts in the first. With none, the working folder is the one */
    Onlooker onlooker;
    GrantList grants;    /* from grants_settle */
    const char *follows; /* as a receipt has it */
    StandIns stand_ins;
} TryRequest;

/* The folder in which it would start; or NULL. */
const char *try_start(Arena *arena, const TryRequest *request, Error *error);

/* The packages that the code names, and that a person has yet to grant. */
Strings try_packages_to_confirm(Arena *arena, const TryRequest *request);

/* On failure there is no verdict, and nothing to free. A signal that ends the process meanwhile
 * leaves nothing behind. This process must have no other thread. */
bool try_and_record(Db *db, const TryRequest *request, Record *record, Error *error);

/* Its two halves, for a caller that may drop the result. Close the stage before the receipt is
 * freed, whatever they return: it stays only if the receipt was recorded. */
bool try_run(const TryRequest *request, Receipt *receipt, Stage *stage, Error *error);
bool try_record(Db *db, const Policy *policy, Record *record, Stage *stage, Error *error);

/* Gives a receipt that has its source its kind, time, hash, policy and verdict. It is not masked.
 */
void try_conclude(Receipt *receipt, Findings *findings);

/* Whether a rehearsal would contain all that blocked this receipt. `folders` start empty, and get
 * those that it needs; with none, the working folder will do. */
bool try_would_contain(Arena *arena, const Receipt *receipt, Strings *folders);

/* The same with grants, which are added to `grants`: those that it had, and those that it needs. */
bool try_would_pass_with(Arena *arena, const Receipt *receipt, Strings *folders, GrantList *grants);
