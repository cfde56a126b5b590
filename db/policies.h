/* Changes of a policy, each a link of the chain whose note is the diff. */
#pragma once

#include "db/record.h"

#define KIND_POLICY "policy"

/* Appends one if the stored record is the first to be made under these settings since that file was
 * last used. Call it inside a writing transaction. */
bool policies_record_use(Db *db, const Record *record, const char *text, Error *error);
