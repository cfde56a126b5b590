#include "db/schema.h"

#include "db/reindex.h"
#include "db/sql.h"
#include "db/transaction.h"
#include "engine/base/digest.h"
#include "engine/finding/unfinished.h"

#include <inttypes.h>

// clang-format off
#define APPROVAL_TRIGGER(note) \
    "CREATE TRIGGER chain_approval BEFORE INSERT ON chain WHEN NEW.state = 'approved' BEGIN" \
    " SELECT CASE" \
    " WHEN r.state IS NULL OR r.state NOT IN ('PASSED', 'HELD', 'BLOCKED')" \
    " THEN RAISE(ABORT, 'an approval names a receipt and its hash')" \
    " WHEN EXISTS (SELECT 1 FROM chain WHERE sha256 = r.sha256 AND state = 'BLOCKED'" \
    " AND position >= r.position) THEN RAISE(ABORT, 'BLOCKED code cannot be approved')" \
    " WHEN r.state = 'HELD' AND r.review IS NOT 'review'" \
    " THEN RAISE(ABORT, 'the policy never approves HELD code')" \
    " WHEN r.state = 'HELD' AND trim(ifnull(" note ", '')," \
    " char(9, 10, 11, 12, 13, 32, 160)) = ''" \
    " THEN RAISE(ABORT, 'approving HELD code takes a note') END" \
    " FROM (SELECT 1) LEFT JOIN chain r" \
    " ON r.position = NEW.subject AND r.kind = 'receipt' AND r.sha256 = NEW.sha256; END;"

/* Every process parses the schema when it starts, so it is kept small. `chain` is the record;
 * `texts`, `inputs` and `notes` hold what can be erased; `uses`, `tags`, `facts`, `sums` and
 * `search` are indexes that follow from those, and that no trigger reads.
 * docs/receipts.md describes each column. */
static const char format_1[] =
    "CREATE TABLE chain (position INTEGER PRIMARY KEY, kind TEXT NOT NULL,"
    " id TEXT NOT NULL UNIQUE, at TEXT NOT NULL, actor TEXT NOT NULL, subject INTEGER, name TEXT,"
    " sha256 TEXT, state TEXT, rules TEXT, review TEXT, note TEXT, content TEXT,"
    " hash TEXT NOT NULL);"
    "CREATE INDEX chain_by_bytes ON chain (sha256, state);"

    "CREATE TABLE texts (position INTEGER PRIMARY KEY, title TEXT NOT NULL, words TEXT NOT NULL,"
    " details TEXT NOT NULL, source BLOB NOT NULL);"
    "CREATE TABLE inputs (position INTEGER NOT NULL, number INTEGER NOT NULL,"
    " content BLOB NOT NULL, PRIMARY KEY (position, number));"

    "CREATE TABLE tags (tag TEXT, position INTEGER, PRIMARY KEY (tag, position)) WITHOUT ROWID;"
    "CREATE VIRTUAL TABLE search USING fts5 (words, source, content=texts,"
    " content_rowid=position, columnsize=0, prefix='3 4');"
    "CREATE VIRTUAL TABLE terms USING fts5vocab (search, instance);"

    "CREATE TRIGGER chain_no_update BEFORE UPDATE ON chain"
    " BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;"
    "CREATE TRIGGER chain_no_delete BEFORE DELETE ON chain"
    " BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;"
    /* INSERT OR REPLACE deletes without firing a delete trigger. */
    "CREATE TRIGGER chain_no_replace BEFORE INSERT ON chain"
    " WHEN NEW.position IS NOT (SELECT ifnull(max(position), 0) + 1 FROM chain)"
    " OR EXISTS (SELECT 1 FROM chain WHERE id = NEW.id)"
    " BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;"

    APPROVAL_TRIGGER("NEW.note")

    "CREATE TRIGGER texts_no_update BEFORE UPDATE ON texts"
    " BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;"
    "CREATE TRIGGER texts_erasure BEFORE DELETE ON texts WHEN NOT EXISTS (SELECT 1 FROM chain"
    " WHERE sha256 IS (SELECT sha256 FROM chain WHERE position = OLD.position)"
    " AND state = 'erased' AND subject = OLD.position)"
    " BEGIN SELECT RAISE(ABORT, 'an erasure is recorded first'); END;";

/* Each input is stored once, and a decision's note can be erased. Wiping the old copies would take
 * as much room again for the journal, and `forget` rewrites the file anyway. */
static const char format_2[] =
    "PRAGMA secure_delete = FAST;"
    "ALTER TABLE inputs RENAME TO copies;"
    "CREATE TABLE hashed AS SELECT position, number, sha256(content) AS sha256 FROM copies;"
    "CREATE TABLE inputs (sha256 TEXT PRIMARY KEY, content BLOB NOT NULL);"
    "CREATE TABLE uses (sha256 TEXT, position INTEGER, PRIMARY KEY (sha256, position))"
    " WITHOUT ROWID;"
    "INSERT OR IGNORE INTO inputs SELECT sha256, content"
    " FROM hashed JOIN copies USING (position, number);"
    "INSERT OR IGNORE INTO uses SELECT sha256, position FROM hashed;"
    "DROP TABLE hashed; DROP TABLE copies;"

    "CREATE TABLE notes (position INTEGER PRIMARY KEY, salt TEXT NOT NULL, note TEXT NOT NULL);"
    "CREATE TRIGGER notes_no_update BEFORE UPDATE ON notes"
    " BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;"
    "CREATE TRIGGER notes_erasure BEFORE DELETE ON notes WHEN NOT EXISTS (SELECT 1 FROM chain"
    " WHERE sha256 IS (SELECT sha256 FROM chain WHERE position = OLD.position)"
    " AND state = 'erased' AND position > OLD.position)"
    " BEGIN SELECT RAISE(ABORT, 'an erasure is recorded first'); END;"
    "DROP TRIGGER IF EXISTS chain_approval;"
    APPROVAL_TRIGGER("ifnull(NEW.note, (SELECT note FROM notes WHERE position = NEW.position))")

    /* Bytes with a decision that stands do not wait in the queue. */
    "DELETE FROM tags WHERE tag = 'queue' AND (SELECT state FROM chain WHERE sha256 ="
    " (SELECT sha256 FROM chain WHERE position = tags.position)"
    " AND state IN ('approved', 'rejected', 'BLOCKED') ORDER BY position DESC LIMIT 1)"
    " <> 'BLOCKED';"
    "INSERT INTO tags SELECT 'unfinished', position FROM tags WHERE tag = 'verdict:HELD'"
    " AND position NOT IN (SELECT position FROM tags WHERE tag BETWEEN 'rule:' AND 'rule;'"
    " AND NOT instr(' " UNFINISHED_RULES " ', ' ' || substr(tag, 6) || ' '));"

    "CREATE TABLE facts (position INTEGER PRIMARY KEY, at TEXT, verdict TEXT, rules TEXT,"
    " agent TEXT, repository TEXT, targets TEXT, path TEXT, project TEXT, totals TEXT,"
    " listed INTEGER);"
    "CREATE TABLE sums (start INTEGER PRIMARY KEY, earliest, latest, verdicts, rules, targets,"
    " agent, repository);"

    "DROP TABLE search;"
    "CREATE VIRTUAL TABLE search USING fts5 (words, source, content=texts,"
    " content_rowid=position, columnsize=0, prefix='4 6 8 10 12');"

    "DROP TRIGGER IF EXISTS texts_erasure;"
    "CREATE TRIGGER texts_erasure BEFORE DELETE ON texts WHEN NOT EXISTS (SELECT 1 FROM chain"
    " WHERE sha256 IS (SELECT sha256 FROM chain WHERE position = OLD.position)"
    " AND state IN ('erased', 'trimmed') AND subject = OLD.position)"
    " BEGIN SELECT RAISE(ABORT, 'an erasure is recorded first'); END;";
// clang-format on

/* Row N takes format N to format N + 1. A row that has been released never changes. */
static const char *const migrations[] = {format_1, format_2};

enum { FORMAT = ARRAY_LEN(migrations) };

bool schema_accepts(const Db *db, int64_t format, Error *error)
{
    if (format < 0)
        return sql_damaged(db, "its format number is negative", error);
    return format <= FORMAT ||
           error_set(error,
                     "the database %s is from a newer CageCheck (format %" PRId64
                     ", and this one knows %d); upgrade, or set CAGECHECK_DB to another file",
                     db->path, format, FORMAT);
}

static bool read_format(Db *db, int64_t *format, Error *error)
{
    return sql_number(db, "PRAGMA user_version", NULL, format, error) &&
           schema_accepts(db, *format, error);
}

static void sha256_of(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    AUTO_ARENA Arena arena = {0};
    const char *data = sqlite3_value_blob(values[0]);
    Bytes bytes = {data ? data : "", (size_t)sqlite3_value_bytes(values[0])};
    sqlite3_result_text(context, digest_sha256(&arena, bytes), -1, SQLITE_TRANSIENT);
}

static bool migrate(Db *db, Error *error)
{
    int64_t format;
    /* Another process may have done it while this one waited for the lock. */
    if (!read_format(db, &format, error))
        return false;
    if (format == FORMAT)
        return true;
    if (sqlite3_create_function(db->sqlite, "sha256", 1, SQLITE_UTF8, NULL, sha256_of, NULL, NULL))
        return sql_fail(db, error);
    for (; format < FORMAT; format++)
        if (!sql_script(db, migrations[format], error))
            return false;
    AUTO_FREE char *stamp = mem_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                       SCHEMA_APPLICATION_ID, FORMAT);
    return reindex_format_1(db, error) && sql_script(db, stamp, error);
}

static bool migrate_whole(Db *db, Error *error)
{
    return transaction_begin(db, DB_WRITE, error) && transaction_end(db, migrate(db, error), error);
}

/* From here on the Db is a private copy, which goes when it is closed. */
static bool turn_to_copy(Db *db, Error *error)
{
    sqlite3 *file = db->sqlite;
    sql_drop_statements(db);
    sqlite3_backup *copy = sqlite3_open("", &db->sqlite) == SQLITE_OK
                               ? sqlite3_backup_init(db->sqlite, "main", file, "main")
                               : NULL;
    bool whole = copy && sqlite3_backup_step(copy, -1) == SQLITE_DONE;
    sqlite3_backup_finish(copy);
    sqlite3_close(file);
    return whole || sql_fail(db, error);
}

bool schema_prepare(Db *db, DbUse use, Error *error)
{
    int64_t format;
    if (!read_format(db, &format, error))
        return false;
    if (format == FORMAT || migrate_whole(db, error))
        return true;
    /* A backup that is read-only, or on a full disk, can still be read. */
    AUTO_ERROR Error again = {0};
    if (use != DB_READ || !format || !turn_to_copy(db, &again) || !migrate_whole(db, &again))
        return false;
    error_free(error);
    return true;
}
