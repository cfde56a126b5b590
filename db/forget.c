#include "db/forget.h"

#include "db/chain.h"
#include "db/copies.h"
#include "db/sql.h"
#include "db/store.h"
#include "db/tags.h"
#include "engine/base/json.h"
#include "engine/base/signals.h"

#define NOTES_OF_BYTES "FROM notes WHERE position IN (SELECT position FROM chain WHERE sha256 = ?)"

static bool list(Db *db, const char *sql, const SqlValue *values, Arena *arena,
                 Positions *positions, Error *error)
{
    *positions = (Positions){0};
    Query query = sql_query(db, sql, values);
    while (sql_next(&query))
        VEC_PUSH(arena, positions, sql_column_int(&query, 0));
    return sql_finish(&query, error);
}

bool forget_find(Db *db, const Record *record, Forgetting *forgetting, Error *error)
{
    Arena *arena = &forgetting->arena;
    int64_t after = forgetting->searched;
    if (!db_head(db, &forgetting->searched, error) ||
        !copies_find(db, record, after, arena, &forgetting->copies, error))
        return false;
    AUTO_JSON json_t *array = json_from_strings(&forgetting->copies);
    AUTO_FREE char *copies = json_compact(array);
    SqlValue sha256 = sql_text(record->receipt.sha256);
    return list(
               db,
               "SELECT position FROM chain JOIN texts USING (position) WHERE sha256 = ? ORDER BY 1",
               SQL_VALUES(sha256), arena, &forgetting->checks, error) &&
           list(db,
                "SELECT DISTINCT position FROM uses JOIN chain USING (position)"
                " WHERE uses.sha256 IN (SELECT value FROM json_each(?)) AND chain.sha256 <> ?"
                " ORDER BY 1",
                SQL_VALUES(sql_text(copies), sha256), arena, &forgetting->holders, error) &&
           sql_number(db, "SELECT count(*) " NOTES_OF_BYTES, SQL_VALUES(sha256), &forgetting->notes,
                      error);
}

static bool erase_text(Db *db, int64_t subject, const char *sha256, Error *error)
{
    Link link = {.kind = "erasure", .subject = subject, .sha256 = sha256, .state = "erased"};
    int64_t position;
    return chain_append(db, link, &position, error) &&
           sql_run(db, "DELETE FROM texts WHERE position = ?", SQL_VALUES(sql_int(subject)), error);
}

/* What is left of it is not enough to review, so it leaves the queue. */
static bool trim(Db *db, int64_t position, const Strings *copies, Error *error)
{
    AUTO_RECORD Record holder = {.position = position};
    if (!store_read_text(db, &holder, error))
        return false;
    if (holder.erased)
        return true;
    copies_remove(&holder.receipt, copies);
    return store_trim(db, &holder, error) &&
           sql_run(db, "DELETE FROM tags WHERE tag = '" TAG_QUEUE "' AND position = ?",
                   SQL_VALUES(sql_int(position)), error);
}

/* An input of the erased checks stays while another check has it, unless it is a copy. */
static bool drop_inputs(Db *db, const Strings *copies, Error *error)
{
    VEC_EACH (copy, copies)
        if (!sql_run(db, "DELETE FROM uses WHERE sha256 = ?", SQL_VALUES(sql_text(*copy)), error))
            return false;
    return sql_script(db,
                      "DELETE FROM uses WHERE position NOT IN (SELECT position FROM texts);"
                      "DELETE FROM inputs WHERE sha256 NOT IN (SELECT sha256 FROM uses)",
                      error);
}

static bool erase_all(Db *db, const Record *record, Forgetting *found, Error *error)
{
    const char *sha256 = record->receipt.sha256;
    if (!forget_find(db, record, found, error))
        return false;
    VEC_EACH (position, &found->checks)
        if (!erase_text(db, *position, sha256, error))
            return false;
    VEC_EACH (position, &found->holders)
        if (!trim(db, *position, &found->copies, error))
            return false;
    /* A note that was written after the text went needs an erasure of its own. */
    if ((found->notes && !found->checks.len && !erase_text(db, record->position, sha256, error)) ||
        !sql_run(db, "DELETE " NOTES_OF_BYTES, SQL_VALUES(sql_text(sha256)), error))
        return false;
    /* To delete a row, FTS5 writes its words once more, as marks that may outlive a merge. */
    return (!found->checks.len && !found->holders.len) ||
           (drop_inputs(db, &found->copies, error) && tags_add_erasure(db, sha256, error) &&
            sql_script(db, "INSERT INTO search (search) VALUES ('rebuild')", error));
}

/* Pages that were freed or split before now may hold the text, whatever secure_delete says. There
 * is a log to empty only where another program keeps the file in WAL mode. */
static bool scrub(Db *db, Error *error)
{
    sigset_t before = signals_block();
    bool rewritten = sql_script(db, "VACUUM", error);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return rewritten && (sqlite3_wal_checkpoint_v2(db->sqlite, "main", SQLITE_CHECKPOINT_TRUNCATE,
                                                   NULL, NULL) == SQLITE_OK ||
                         sql_fail(db, error));
}

bool forget_erase(Db *db, const Record *record, Forgetting *forgetting, Error *error)
{
    /* The long search comes first, so that little of it is left to do under the lock. */
    if (!forget_find(db, record, forgetting, error) || !sql_begin(db, DB_WRITE, error) ||
        !sql_end(db, erase_all(db, record, forgetting, error), error))
        return error_set(error, "nothing was erased: %s", error->message);
    return scrub(db, error) ||
           error_set(error,
                     "it is off the record, but the database's files may hold a copy until you "
                     "forget it once more: %s",
                     error->message);
}

bool forget_source(Db *db, const Record *record, size_t *count, Error *error)
{
    AUTO_FORGETTING Forgetting forgetting = {0};
    bool ok = forget_erase(db, record, &forgetting, error);
    *count = forgetting.checks.len + forgetting.holders.len;
    return ok;
}

void forget_free(Forgetting *forgetting)
{
    arena_free(&forgetting->arena);
}
