/* Finds a source among the inputs of other checks, for the files of db/ alone. */
#pragma once

#include "db/record.h"

/* Appends the hash of each stored input that holds the record's source and that a check after this
 * position had. Outside a transaction it holds nobody up. */
bool copies_find(Db *db, const Record *record, int64_t after, Arena *arena, Strings *hashes,
                 Error *error);

/* Empties those inputs in the receipt, and takes out whatever could quote them. */
void copies_remove(Receipt *receipt, const Strings *hashes);
