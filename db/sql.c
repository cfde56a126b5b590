#include "db/sql.h"

#define ELSEWHERE "or set CAGECHECK_DB to another file"

SqlValue sql_int(int64_t number)
{
    return (SqlValue){.type = SQLITE_INTEGER, .number = number};
}

SqlValue sql_text(const char *text)
{
    return text ? (SqlValue){.type = SQLITE_TEXT, .bytes = bytes_of(text)}
                : (SqlValue){.type = SQLITE_NULL};
}

SqlValue sql_blob(Bytes bytes)
{
    return (SqlValue){.type = SQLITE_BLOB, .bytes = bytes.data ? bytes : bytes_of("")};
}

static int bind_value(sqlite3_stmt *statement, int at, const SqlValue *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, at, value->number);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, at, value->bytes.data, value->bytes.size,
                                   SQLITE_STATIC, SQLITE_UTF8);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, at, value->bytes.data, value->bytes.size,
                                   SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, at);
    }
}

/* Compiling a statement takes longer than running it, so finished ones are kept. */
static sqlite3_stmt *take_kept(Db *db, const char *sql)
{
    for (size_t at = 0; at < SQL_KEPT_STATEMENTS; at++) {
        sqlite3_stmt *statement = db->kept[at];
        if (statement && strcmp(sqlite3_sql(statement), sql) == 0) {
            db->kept[at] = NULL;
            return statement;
        }
    }
    return NULL;
}

static void keep(Db *db, sqlite3_stmt *statement)
{
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    size_t at = 0;
    while (at < SQL_KEPT_STATEMENTS && db->kept[at])
        at++;
    if (at == SQL_KEPT_STATEMENTS)
        at = db->evictions++ % SQL_KEPT_STATEMENTS;
    sqlite3_finalize(db->kept[at]);
    db->kept[at] = statement;
}

void sql_drop_statements(Db *db)
{
    for (size_t at = 0; at < SQL_KEPT_STATEMENTS; at++) {
        sqlite3_finalize(db->kept[at]);
        db->kept[at] = NULL;
    }
}

Query sql_query(Db *db, const char *sql, const SqlValue *values)
{
    Query query = {db, take_kept(db, sql)};
    if (!query.statement)
        query.status = sqlite3_prepare_v2(db->sqlite, sql, -1, &query.statement, NULL);
    for (int at = 0; query.status == SQLITE_OK && values && values[at].type; at++)
        query.status = bind_value(query.statement, at + 1, &values[at]);
    if (query.status != SQLITE_OK)
        sql_fail(db, &query.error);
    return query;
}

bool sql_next(Query *query)
{
    if (query->status != SQLITE_OK && query->status != SQLITE_ROW)
        return false;
    query->status = sqlite3_step(query->statement);
    if (query->status != SQLITE_ROW && query->status != SQLITE_DONE)
        sql_fail(query->db, &query->error);
    return query->status == SQLITE_ROW;
}

bool sql_failed(const Query *query)
{
    return query->error.message != NULL;
}

bool sql_finish(Query *query, Error *error)
{
    bool ok = !sql_failed(query) || error_set(error, "%s", query->error.message);
    error_free(&query->error);
    if (query->statement)
        keep(query->db, query->statement);
    query->statement = NULL;
    return ok;
}

void sql_again(Query *query, int64_t number)
{
    if (sql_failed(query))
        return;
    sqlite3_reset(query->statement);
    query->status = sqlite3_bind_int64(query->statement, 1, number);
}

int sql_column_type(const Query *query, int column)
{
    return sqlite3_column_type(query->statement, column);
}

int64_t sql_column_int(const Query *query, int column)
{
    return sqlite3_column_int64(query->statement, column);
}

const char *sql_column_text(const Query *query, int column, Arena *arena)
{
    return arena_strdup(arena, (const char *)sqlite3_column_text(query->statement, column));
}

Bytes sql_column_bytes(const Query *query, int column, Arena *arena)
{
    const char *data = sqlite3_column_blob(query->statement, column);
    size_t size = (size_t)sqlite3_column_bytes(query->statement, column);
    return arena_bytes(arena, data ? (Bytes){data, size} : bytes_of(""));
}

Bytes sql_column_view(const Query *query, int column)
{
    const char *text = (const char *)sqlite3_column_text(query->statement, column);
    return bytes_of(text ? text : "");
}

int sql_columns(const Query *query, Arena *arena, const char **const *texts)
{
    int column = 0;
    for (; texts[column]; column++)
        *texts[column] = sql_column_bytes(query, column, arena).data;
    return column;
}

bool sql_run(Db *db, const char *sql, const SqlValue *values, Error *error)
{
    Query query = sql_query(db, sql, values);
    sql_next(&query);
    return sql_finish(&query, error);
}

bool sql_number(Db *db, const char *sql, const SqlValue *values, int64_t *number, Error *error)
{
    Query query = sql_query(db, sql, values);
    *number = sql_next(&query) ? sql_column_int(&query, 0) : 0;
    return sql_finish(&query, error);
}

bool sql_script(Db *db, const char *sql, Error *error)
{
    return sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL) == SQLITE_OK || sql_fail(db, error);
}

bool sql_flag(Db *db, const char *sql, const SqlValue *values, bool *flag, Error *error)
{
    int64_t number;
    bool ok = sql_number(db, sql, values, &number, error);
    *flag = number;
    return ok;
}

bool sql_word(Db *db, const char *sql, const SqlValue *values, Arena *arena, const char **word,
              Error *error)
{
    Query query = sql_query(db, sql, values);
    *word = sql_next(&query) ? sql_column_text(&query, 0, arena) : NULL;
    return sql_finish(&query, error);
}

bool sql_positions(Db *db, const char *sql, const SqlValue *values, Arena *arena,
                   Positions *positions, Error *error)
{
    Query query = sql_query(db, sql, values);
    while (sql_next(&query))
        VEC_PUSH(arena, positions, sql_column_int(&query, 0));
    return sql_finish(&query, error);
}

bool sql_damaged(const Db *db, const char *fault, Error *error)
{
    return error_set(error,
                     "the database %s is damaged (%s), and was left as it is; restore it from a "
                     "backup, move it aside, " ELSEWHERE,
                     db->path, fault);
}

bool sql_fail(Db *db, Error *error)
{
    const char *cause = sqlite3_errmsg(db->sqlite);
    int system_cause = sqlite3_system_errno(db->sqlite);
    /* The last sync of a commit comes after the step that makes it count. */
    if (sqlite3_extended_errcode(db->sqlite) == SQLITE_IOERR_FSYNC)
        return error_set(
            error,
            "the disk did not confirm a write to the database %s, which may hold it "
            "all the same; see that the disk is sound and not full, and then look at the "
            "record",
            db->path);
    switch (sqlite3_errcode(db->sqlite) & 0xff) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return sql_damaged(db, cause, error);
    case SQLITE_FULL:
        return error_set(error,
                         "cannot write the database %s: the disk is full; make room, " ELSEWHERE,
                         db->path);
    case SQLITE_BUSY:
        return error_set(error,
                         "the database %s is locked by another program; close that and try again",
                         db->path);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
        return error_set(error,
                         "cannot use the database %s: %s; see that its folder is writable and its "
                         "disk is not full, " ELSEWHERE,
                         db->path, system_cause ? strerror(system_cause) : cause);
    default:
        return error_set(error, "cannot use the database %s: %s", db->path, cause);
    }
}
