#include "db/db.h"

#include "db/schema.h"
#include "db/sql.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/places.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_MS = 15000, LONGEST_PAUSE_MS = 8 };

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

static bool require_writable(Arena *arena, const char *path, Error *error)
{
    Strings paths = places_database_files(arena, path);
    VEC_PUSH(arena, &paths, path_folder(arena, path));
    VEC_EACH (each, &paths)
        if (access(*each, W_OK) != 0 && errno != ENOENT)
            return unwritable(*each, error);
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

/* Looks before SQLite does, which would recover another program's journal. `header` stays zero for
 * an empty file. */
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

/* SQLite's own pauses grow, so under steady writing the longest waiter has the least chance. */
static int wait_for_turn(void *context, int tries)
{
    Db *db = context;
    if (tries == 0)
        db->waits_until = clock_ms() + PATIENCE_MS;
    unsigned char chance;
    sqlite3_randomness(sizeof chance, &chance);
    sqlite3_sleep(1 + chance % MIN(tries + 1, LONGEST_PAUSE_MS));
    return clock_ms() < db->waits_until;
}

/* Folds a write-ahead log into the file, which works only while nobody else has it open. Under an
 * exclusive lock that takes no shared memory, which a network file system may lack. */
static void leave_wal(const Db *db)
{
    sqlite3 *alone = NULL;
    if (sqlite3_open_v2(db->path, &alone, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
        sqlite3_exec(alone, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE", NULL,
                     NULL, NULL) == SQLITE_OK) {
        AUTO_FREE char *index = mem_printf("%s-shm", sqlite3_db_filename(alone, "main"));
        (void)unlink(index);
    }
    sqlite3_close(alone);
}

static bool connect_to(Db *db, DbUse use, Error *error)
{
    if (sqlite3_open_v2(db->path, &db->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
        return sql_fail(db, error);
    sqlite3_busy_handler(db->sqlite, wait_for_turn, db);
    FileHeader header = {0};
    if (!identify(db, &header, error))
        return false;
    if (header.write_version == 2)
        leave_wal(db);
    if (!sql_script(db, "PRAGMA synchronous = FULL", error))
        return false;
    /* With a rollback journal a commit is in the file itself. The journal is emptied and not
     * removed, for db_hold_journal. Where another program keeps the file in WAL mode, each commit
     * is copied in. No page goes to the file before its commit, unless the change is larger than
     * any one record. */
    (void)sqlite3_exec(db->sqlite, "PRAGMA journal_mode = TRUNCATE", NULL, NULL, NULL);
    return sql_script(db, "PRAGMA wal_autocheckpoint = 1; PRAGMA cache_spill = -65536", error) &&
           schema_prepare(db, use, error);
}

Db *db_open(const char *path, DbUse use, Error *error)
{
    /* Or each cache, a temporary table's too, begins by touching twenty pages. Only the first call
     * has an effect. */
    (void)sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
    (void)sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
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

/* SQLite opens the journal anew for each commit, and this stands in for its open(). */
static struct {
    char *path;
    int fd;
} held_journal;

static int open_or_reuse(const char *path, int flags, int mode)
{
    struct stat info;
    bool held = text_equal(path, held_journal.path) && fstat(held_journal.fd, &info) == 0 &&
                info.st_nlink > 0;
    return held ? fcntl(held_journal.fd, F_DUPFD_CLOEXEC, 0) : open(path, flags, mode);
}

bool db_hold_journal(Db *db, Error *error)
{
    const char *path = sqlite3_filename_journal(sqlite3_db_filename(db->sqlite, "main"));
    held_journal.fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (held_journal.fd < 0)
        return unwritable(path, error);
    held_journal.path = mem_strdup(path);
    sqlite3_vfs *files = sqlite3_vfs_find(NULL);
    if (files->xSetSystemCall(files, "open", (sqlite3_syscall_ptr)open_or_reuse) != SQLITE_OK)
        return error_set(error, "this build of SQLite cannot record a confined check");
    return sql_script(db, "PRAGMA temp_store = MEMORY", error);
}

void db_close(Db **db)
{
    if (!*db)
        return;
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

bool db_check(Db *db, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *answer;
    return sql_word(db, "PRAGMA integrity_check(1)", NULL, &arena, &answer, error) &&
           (text_equal(answer, "ok") || sql_damaged(db, answer ? answer : "no answer", error));
}
