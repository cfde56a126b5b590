/* The way out of the cage: exactly the bytes that stand approved, and nothing else. */
#pragma once

#include "app/decide.h"

#define RELEASE_CONDITION "these exact bytes stand approved"

/* Why this cannot be released; NULL if it can. */
const Refusal *release_refusal(const Record *record);

/* Writes the source to `path`, judged on what the database holds at this moment. The release is on
 * record before the file appears, and the path holds what it did before or all of the source.
 * Without `overwrite`, a path that exists fails with errno EEXIST. A link is replaced, not
 * followed. */
DecideResult release_write(Db *db, const Record *record, const char *path, bool overwrite,
                           Error *error);
