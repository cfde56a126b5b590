#include "db/db.h"

#include "db/schema.h"
#include "db/sql.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/places.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 15000,
    /* The first process to open the database reads its whole write-ahead log, so a long one slows
     * every check. Folding it into the file takes syncs, so that is not done every time. */
    LONGEST_LOG = 384 * 1024,
};

/* The start of an SQLite file. Numbers are big-endian. */
typedef struct {
    char magic[16];
    uint16_t page_size;
    uint8_t write_version; /* 2 in WAL mode */
    uint8_t unused[41];
    uint32_t user_version, vacuum_mode, application_id;
} FileHeader;

static bool unwritable(const char *path, Error *error)
{
    return error_set(error,
                     "cannot write the database: %s: %m; make it writable, or set CAGECHECK_DB to "
                     "another file",
                     path);
}

/* Opening a read-only database for writing would leave read-only side files behind. */
static bool require_writable(Arena *arena, const char *path, Error *error)
{
    const char *paths[] = {path_folder(arena, path), path, arena_printf(arena, "%s-wal", path),
                           arena_printf(arena, "%s-shm", path)};
    for (size_t at = 0; at < ARRAY_LEN(paths); at++)
        if (access(paths[at], W_OK) != 0 && errno != ENOENT)
            return unwritable(paths[at], error);
    return true;
}

/* SQLite gives its side files the mode of the main one, and takes an empty file for a new database.
 * One that exists is not opened here: closing it would drop this process's locks on it. */
static bool make_file(Arena *arena, const char *path, Error *error)
{
    struct stat info;
    if (stat(path, &info) == 0) {
        if (!S_ISREG(info.st_mode))
            return error_set(error, "the database %s is not a file; set CAGECHECK_DB to one", path);
        return info.st_size > 0 || chmod(path, info.st_mode & 0600) == 0 || unwritable(path, error);
    }
    if (!folder_make(path_folder(arena, path), error))
        return error_set(error, "cannot make the database: %s; set CAGECHECK_DB to another file",
                         error->message);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0 || errno == EEXIST || unwritable(path, error);
}

/* Looks before SQLite does, which would recover another program's journal, and would not notice an
 * overwritten header while the log holds a copy. `header` stays zero for an empty file. */
static bool identify(Db *db, FileHeader *header, Error *error)
{
    sqlite3_file *file = NULL;
    sqlite3_int64 size = 0;
    if (sqlite3_file_control(db->sqlite, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file) ||
        file->pMethods->xFileSize(file, &size))
        return error_set(error, "cannot read the database %s: %m", db->path);
    if (size == 0)
        return true;
    if (file->pMethods->xRead(file, header, sizeof *header, 0) != SQLITE_OK ||
        memcmp(header->magic, "SQLite format 3", sizeof header->magic) != 0)
        return sql_damaged(db, "it is not an SQLite file", error);
    if (be32toh(header->application_id) != SCHEMA_APPLICATION_ID)
        return error_set(error,
                         "%s is another program's database, and was left as it is; set "
                         "CAGECHECK_DB to another file",
                         db->path);
    return schema_accepts(db, be32toh(header->user_version), error);
}

/* The switch raises a read lock to a write lock, for which SQLite does not wait. */
static bool switch_to_wal(Db *db, Error *error)
{
    for (int64_t deadline = clock_ms() + PATIENCE_MS;; sqlite3_sleep(2)) {
        int status = sqlite3_exec(db->sqlite, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
        if (status == SQLITE_OK)
            return true;
        if (status != SQLITE_BUSY || clock_ms() > deadline)
            return sql_fail(db, error);
    }
}

static bool connect_to(Db *db, DbUse use, Error *error)
{
    if (sqlite3_open_v2(db->path, &db->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
        return sql_fail(db, error);
    sqlite3_busy_timeout(db->sqlite, PATIENCE_MS);
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);

    /* The layout is made before the switch, so that the main file's header identifies it. */
    FileHeader header = {0};
    return identify(db, &header, error) && sql_script(db, "PRAGMA synchronous = FULL", error) &&
           schema_prepare(db, error) &&
           (header.write_version == 2 || (use == DB_READ && header.write_version) ||
            switch_to_wal(db, error));
}

Db *db_open(const char *path, DbUse use, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    if (!path)
        path = places_find(&arena).database;
    if (!make_file(&arena, path, error) ||
        (use == DB_WRITE && !require_writable(&arena, path, error)))
        return NULL;
    Db *db = mem_alloc(sizeof *db);
    db->path = mem_strdup(path);
    if (!connect_to(db, use, error))
        db_close(&db);
    return db;
}

/* Nothing is lost if this fails or another process is in the way: the log is part of the database,
 * and the next writer tries again. */
static void shorten_log(Db *db)
{
    struct stat info;
    if (stat(sqlite3_filename_wal(sqlite3_db_filename(db->sqlite, "main")), &info) != 0 ||
        info.st_size <= LONGEST_LOG)
        return;
    sqlite3_busy_timeout(db->sqlite, 0);
    sqlite3_wal_checkpoint_v2(db->sqlite, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
}

void db_close(Db **db)
{
    if (!*db)
        return;
    if ((*db)->committed)
        shorten_log(*db);
    sql_drop_statements(*db);
    sqlite3_close((*db)->sqlite);
    free((*db)->path);
    free(*db);
    *db = NULL;
}

const char *db_path(const Db *db)
{
    return db->path;
}

bool db_has_moved(const Db *db)
{
    int moved = 0;
    sqlite3_file_control(db->sqlite, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

bool db_head(Db *db, int64_t *position, Error *error)
{
    return sql_number(db, "SELECT max(position) FROM chain", NULL, position, error);
}
