/* The record as JSON, one link of the chain at a time, oldest first. */
#pragma once

#include "db/db.h"
#include "db/record.h"

/* Gives the first record after `*position`, and moves that on to it; `*json` is NULL at the end. No
 * transaction stays open in between, so a slow reader holds nobody up. A receipt whose text cannot
 * be read fails, with `*position` moved on all the same. The caller owns the result. */
bool export_next(Db *db, int64_t *position, json_t **json, Error *error);
