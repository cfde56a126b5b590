/* Compares two versions of an SQLite database, in a cage. Neither is written or locked. */
#pragma once

#include "engine/change/loss/future.h"
#include "engine/change/loss/impact.h"
#include "engine/policy/policy.h"

enum { DATABASE_FILES = 3 };

/* "", "-wal" and "-journal" */
extern const char *const database_endings[DATABASE_FILES];

/* By those endings. A side that is no database has none. */
typedef struct {
    Content before[DATABASE_FILES], after[DATABASE_FILES];
} DatabaseVersions;

/* Sets the impact's tables, schemas and loss. Fails if they could not be compared. */
bool database_compare(Arena *arena, const Policy *policy, const DatabaseVersions *versions,
                      Impact *impact, Error *error);
