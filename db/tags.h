/* The index behind every filter, for the files of db/ alone. A receipt has tags such as
 * "verdict:HELD". They follow from the chain, and change in the transaction that extends it. */
#pragma once

#include "db/record.h"

#define TAG_DAY "day:" /* every link has one; the other tags are for receipts and for agents */
#define TAG_QUEUE "queue"
#define TAG_MODULES "modules" /* it had some when its text was erased */

/* SQL: whether a check in this project takes the place in the queue of one with these `details`. */
#define TAGS_SAME_PLACE(project)                                                                   \
    "(json_extract(details, '$.project') IS " project                                              \
    " OR json_extract(details, '$.modules.files[0]') IS NULL)"

bool tags_add_link(Db *db, int64_t position, const char *at, Error *error);

/* `rules` are the ids of those that block or hold. */
bool tags_add_receipt(Db *db, int64_t position, const Receipt *receipt, const Strings *rules,
                      Error *error);

/* For an agent's event too. `name` and `rule` may be NULL. */
bool tags_add_attempt(Db *db, int64_t position, const char *origin, const char *name,
                      const char *rule, Error *error);
