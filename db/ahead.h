/* Gets the database ready for one receipt, on another thread, while that receipt's check runs. For
 * the files of db/ alone. */
#pragma once

#include "db/db.h"

#include <pthread.h>

typedef struct {
    const char *path;
    Db *db;
    Error error;
    pthread_t thread;
    bool threaded;
} Ahead;

/* If this succeeds, ahead_finish must follow, and `ahead` must stay in place until then. */
bool ahead_start(Ahead *ahead, const char *path, Error *error);

/* Gives what db_open would for writing. */
Db *ahead_finish(Ahead *ahead, Error *error);
