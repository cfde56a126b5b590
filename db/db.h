/* The audit database: one SQLite file that many processes may use at once. A file that is corrupt,
 * another program's or from a newer CageCheck is refused and left as it is. A commit is synced, and
 * stands in that file alone.
 *
 * SQLite's locks do not survive fork. A process that forks a child to use the database closes its
 * own Db first, and each of the two then opens one. */
#pragma once

#include "db/handle.h"

#define AUTO_DB CLEANUP(db_close)

/* `path` is absolute, or NULL for the user's own database. It is made on first use, readable by the
 * user alone. DB_WRITE fails at once where nothing could be recorded. */
Db *db_open(const char *path, DbUse use, Error *error);

/* Accepts a NULL Db, and leaves one. */
void db_close(Db **db);

/* For a process that is about to lose the right to open files, and will still write. It is
 * left with no need of temporary files. Once only. */
bool db_hold_journal(Db *db, Error *error);

const char *db_path(const Db *db);

/* Whether its file was deleted or replaced since it was opened. */
bool db_has_moved(const Db *db);

/* The position of the newest record, 0 if there is none. It grows with every receipt and decision
 * from any process and costs microseconds, so a live view can poll it. */
bool db_head(Db *db, int64_t *position, Error *error);

/* Fails unless SQLite finds the file whole, and its indexes in step with its tables. */
bool db_check(Db *db, Error *error);
