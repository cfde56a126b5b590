#include "db/transaction.h"

#include "db/sql.h"

#include <fcntl.h>
#include <sys/stat.h>

bool transaction_begin(Db *db, DbUse use, Error *error)
{
    if (!db->depth) {
        if (!sql_script(db, use == DB_WRITE ? "BEGIN EXCLUSIVE" : "BEGIN", error))
            return false;
        sigset_t deferred;
        (use == DB_WRITE ? sigfillset : sigemptyset)(&deferred);
        sigaddset(&deferred, SIGTSTP);
        sigprocmask(SIG_BLOCK, &deferred, &db->mask_before);
    }
    db->depth++;
    return true;
}

bool transaction_end(Db *db, bool ok, Error *error)
{
    if (--db->depth)
        return ok;
    bool writing = sqlite3_txn_state(db->sqlite, NULL) == SQLITE_TXN_WRITE;
    ok = ok && sql_script(db, "COMMIT", error);
    /* This fails, harmlessly, where SQLite has rolled back by itself. */
    if (!ok)
        sqlite3_exec(db->sqlite, "ROLLBACK", NULL, NULL, NULL);
    /* For watch.h: only now can another process read what was written. */
    if (ok && writing)
        utimensat(AT_FDCWD, db->path, NULL, 0);
    sigprocmask(SIG_SETMASK, &db->mask_before, NULL);
    return ok;
}

bool transaction_can_write(Db *db)
{
    return !sqlite3_db_readonly(db->sqlite, "main");
}
