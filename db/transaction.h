/* All or nothing. A reader holds writers up, so nothing inside a transaction waits for anything. */
#pragma once

#include "db/handle.h"

/* A writer waits for its turn at the start. Until the end, no signal stops the process with the
 * lock held, and none but SIGKILL ends a writer with the file half written. One that is begun
 * inside another is part of that. */
bool transaction_begin(Db *db, DbUse use, Error *error);

/* Commits if `ok`, else rolls back, and returns whether it committed. */
bool transaction_end(Db *db, bool ok, Error *error);

/* False where opening it to write was refused, as in a cage. */
bool transaction_can_write(Db *db);
