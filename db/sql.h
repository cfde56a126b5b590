/* Statements, for the files of db/ alone. Values are always bound. */
#pragma once

#include "db/handle.h"

#include <signal.h>
#include <sqlite3.h>

enum { SQL_KEPT_STATEMENTS = 24 };

struct Db {
    sqlite3 *sqlite;
    char *path;
    int64_t waits_until;  /* by clock_ms, for the lock that it is waiting for */
    unsigned depth;       /* of transactions */
    sigset_t mask_before; /* the signals that were blocked before this transaction */
    sqlite3_stmt *kept[SQL_KEPT_STATEMENTS]; /* compiled and idle, or NULL */
    size_t evictions;
};

typedef struct {
    int type; /* SQLite's; 0 ends a list */
    int64_t number;
    Bytes bytes;
} SqlValue;

#define SQL_VALUES(...) ((const SqlValue[]){__VA_ARGS__, {0}})

SqlValue sql_int(int64_t number);
SqlValue sql_text(const char *text); /* NULL binds NULL */
SqlValue sql_blob(Bytes bytes);

/* A failure at any step is kept until sql_finish, which every query must reach. */
typedef struct {
    Db *db;
    sqlite3_stmt *statement;
    int status;
    Error error;
} Query;

/* `values` may be NULL. Their bytes must outlive the query. */
Query sql_query(Db *db, const char *sql, const SqlValue *values);
bool sql_next(Query *query);
bool sql_failed(const Query *query);
bool sql_finish(Query *query, Error *error);

/* Before the connection is closed. */
void sql_drop_statements(Db *db);

/* Starts it over, with another number as its first value. */
void sql_again(Query *query, int64_t number);

int sql_column_type(const Query *query, int column); /* ask before reading the value */
int64_t sql_column_int(const Query *query, int column);
const char *sql_column_text(const Query *query, int column, Arena *arena); /* or NULL */
Bytes sql_column_bytes(const Query *query, int column, Arena *arena);
Bytes sql_column_view(const Query *query, int column); /* as text, until the next step */

/* Copies the first columns, with "" for NULL, and gives how many that was. */
#define SQL_TEXTS(...) ((const char **const[]){__VA_ARGS__, NULL})
int sql_columns(const Query *query, Arena *arena, const char **const *texts);

/* One statement with no result, and several with no values. */
bool sql_run(Db *db, const char *sql, const SqlValue *values, Error *error);
bool sql_script(Db *db, const char *sql, Error *error);

/* The first column: of the first row, which is 0 or NULL if there is none, or appended from all. */
bool sql_number(Db *db, const char *sql, const SqlValue *values, int64_t *number, Error *error);
bool sql_flag(Db *db, const char *sql, const SqlValue *values, bool *flag, Error *error);
bool sql_word(Db *db, const char *sql, const SqlValue *values, Arena *arena, const char **word,
              Error *error);
bool sql_positions(Db *db, const char *sql, const SqlValue *values, Arena *arena,
                   Positions *positions, Error *error);

/* Words the connection's last failure, or a fault found in what it holds. Both return false. */
bool sql_fail(Db *db, Error *error);
bool sql_damaged(const Db *db, const char *fault, Error *error);
