#include "db/ahead.h"

#include "db/sql.h"
#include "db/store.h"

#include <signal.h>
#include <unistd.h>

/* Writes a receipt and takes it back, which leaves each statement compiled and each page read. It
 * does not wait for another writer, and nothing depends on its success. */
static void rehearse(Db *db)
{
    AUTO_ERROR Error ignored = {0};
    AUTO_RECORD Record record = {.receipt = {.id = "rehearsal",
                                             .at = "",
                                             .version = "",
                                             .origin = "",
                                             .name = "",
                                             .sha256 = "",
                                             .source = bytes_of("pass"),
                                             .policy_name = "",
                                             .policy_text = "",
                                             .verdict = VERDICT_PASSED}};
    sql_be_patient(db, false);
    if (sql_begin(db, DB_WRITE, &ignored)) {
        /* At a savepoint the search index writes what it holds in memory, as at a commit. */
        (void)(store_write(db, &record, &ignored) && sql_script(db, "SAVEPOINT s", &ignored));
        sql_end(db, false, &ignored);
    }
    sql_be_patient(db, true);
}

static void *open_and_rehearse(void *context)
{
    Ahead *ahead = context;
    ahead->db = db_open(ahead->path, DB_WRITE, &ahead->error);
    if (ahead->db)
        rehearse(ahead->db);
    return NULL;
}

static bool start_thread(Ahead *ahead)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&ahead->thread, NULL, open_and_rehearse, ahead) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

/* A new database is made first, since a check keeps files in the folder that comes with it. */
bool ahead_start(Ahead *ahead, const char *path, Error *error)
{
    *ahead = (Ahead){path};
    ahead->threaded = access(path, W_OK) == 0 && start_thread(ahead);
    return ahead->threaded || (ahead->db = db_open(path, DB_WRITE, error));
}

Db *ahead_finish(Ahead *ahead, Error *error)
{
    if (ahead->threaded)
        pthread_join(ahead->thread, NULL);
    if (!ahead->db)
        error_set(error, "%s", ahead->error.message);
    error_free(&ahead->error);
    return ahead->db;
}
