#include "engine/change/loss/database.h"

#include "engine/base/copy.h"
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/change/loss/loaded.h"
#include "engine/change/loss/table.h"
#include "engine/receipt/fields.h"
#include "engine/sandbox/reader.h"

#include <fcntl.h>
#include <sqlite3.h>

enum { LEAST_SECONDS = 20, BYTES_A_SECOND = 4 << 20, MOST_TABLES = 10000, MOST_NAMED = 3 };

const char *const database_endings[DATABASE_FILES] = {"", "-wal", "-journal"};

typedef struct {
    const char *name;
    sqlite3_stmt *query;
    DataTable table;
    bool is_paired;
} StoredTable;

typedef struct {
    sqlite3 *db;
    VEC(StoredTable) tables;
    Buf schema;
} Database;

typedef struct {
    Arena *arena;
    const DatabaseVersions *versions;
    const char *folder;
} Comparing;

/* How the cage hands its answer back. */
#define TABLE(member, ...)                                                                         \
    {                                                                                              \
#member, MEMBER(TableImpact, member), __VA_ARGS__                                          \
    }
static const Field table_fields[] = {TABLE(name),
                                     TABLE(old_name, FIELD_OMITTED_IF_UNSET),
                                     TABLE(columns_before),
                                     TABLE(columns_after),
                                     TABLE(rows_before),
                                     TABLE(rows_after),
                                     TABLE(added),
                                     TABLE(changed),
                                     TABLE(lost),
                                     TABLE(sample),
                                     {0}};

static const Field impact_fields[] = {{"loss", MEMBER(Impact, loss), FIELD_OMITTED_IF_UNSET},
                                      {"lost", MEMBER(Impact, lost)},
                                      {"before", MEMBER(Impact, schemas[0])},
                                      {"after", MEMBER(Impact, schemas[1])},
                                      {"tables", LIST(Impact, tables, table_fields)},
                                      {0}};

static bool copy_to(Content content, const char *path)
{
    AUTO_CLOSE int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (content.place == CONTENT_IN_MEMORY)
        return fd_write_all(to, content.bytes);
    AUTO_CLOSE int from = open(content.file, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    return copy_bytes(from, to);
}

/* SQLite writes in order to read a journal or a WAL, so then it gets copies. */
static const char *address_of(Arena *arena, const Content *files, const char *copy, Error *error)
{
    AUTO_BUF Buf address = {0};
    bool is_alone = files->place == CONTENT_ON_DISK && !files[1].place && !files[2].place;
    for (size_t at = 0; !is_alone && at < DATABASE_FILES; at++)
        if (files[at].place &&
            !copy_to(files[at], arena_printf(arena, "%s%s", copy, database_endings[at])))
            return error_set(error, "cannot copy it with its journal: %m"), NULL;
    for (const char *at = is_alone ? files->file : copy; *at; at++)
        buf_printf(&address, "%%%02x", (unsigned char)*at);
    return arena_printf(arena, "file:%s?%s", address.data,
                        is_alone ? "mode=ro&immutable=1" : "mode=rw");
}

static Bytes cell(sqlite3_stmt *query, int column)
{
    const char *data = sqlite3_column_blob(query, column);
    return (Bytes){data ? data : "", (size_t)sqlite3_column_bytes(query, column)};
}

static bool read_rows(DataTable *table)
{
    sqlite3_stmt *query = (sqlite3_stmt *)table->source;
    int count = sqlite3_column_count(query);
    for (int at = 0; at < count; at++)
        table_name_column(table, (size_t)at,
                          bytes_of(text_or_empty(sqlite3_column_name(query, at))));
    while (sqlite3_step(query) == SQLITE_ROW) {
        for (int at = 0; at < count; at++)
            table_cell(table, (size_t)at, cell(query, at));
        table_end_row(table);
    }
    return sqlite3_reset(query) == SQLITE_OK;
}

/* A virtual table that cannot be opened here keeps its rows in plain ones. */
static bool add_table(Arena *arena, Database *database, const char *name, bool is_virtual)
{
    StoredTable stored = {text_valid(arena, bytes_of(name))};
    const char *sql = mem_require(sqlite3_mprintf("select * from \"%w\"", name));
    if (sqlite3_prepare_v2(database->db, sql, -1, &stored.query, NULL) != SQLITE_OK)
        return is_virtual;
    stored.table = (DataTable){arena, read_rows, stored.query};
    bool whole = table_survey(&stored.table);
    VEC_PUSH(arena, &database->tables, stored);
    return whole && database->tables.len < MOST_TABLES;
}

/* The process ends soon, so nothing is closed. */
static bool survey(Arena *arena, const char *address, Database *database)
{
    static const char sql[] =
        "select s.name, s.sql, l.type from sqlite_schema s left join pragma_table_list l"
        " on l.name = s.name and s.type = 'table' and l.schema = 'main'"
        " where s.sql not null and s.name not glob 'sqlite_*' order by s.tbl_name, s.type desc, "
        "s.name";
    sqlite3_stmt *list;
    if (sqlite3_open_v2(address, &database->db,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL) ||
        sqlite3_db_config(database->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL) ||
        sqlite3_prepare_v2(database->db, sql, -1, &list, NULL))
        return false;
    while (sqlite3_step(list) == SQLITE_ROW) {
        const char *name = text_or_empty((const char *)sqlite3_column_text(list, 0));
        const char *type = text_or_empty((const char *)sqlite3_column_text(list, 2));
        if (!text_equal(type, "shadow"))
            buf_printf(&database->schema, "%s;\n", sqlite3_column_text(list, 1));
        if (text_is_among(type, "table virtual") &&
            !add_table(arena, database, name, text_equal(type, "virtual")))
            return false;
    }
    return sqlite3_reset(list) == SQLITE_OK;
}

static bool has_name(const StoredTable *old, const StoredTable *new)
{
    return !strcasecmp(old->name, new->name);
}

static bool has_rows(const StoredTable *old, const StoredTable *new)
{
    return old->table.digest == new->table.digest && old->table.rows == new->table.rows;
}

static bool has_most_columns(const StoredTable *old, const StoredTable *new)
{
    size_t shared = 0;
    VEC_EACH (column, &old->table.columns)
        VEC_EACH (other, &new->table.columns)
            shared += !strcasecmp(column->name, other->name);
    return 2 * shared > old->table.columns.len;
}

static void compare_tables(Arena *arena, StoredTable *old, StoredTable *new, Impact *all,
                           Strings *loss)
{
    TableImpact impact = {new ? new->name : old->name, old ? old->name : NULL};
    DataTable none = {arena};
    all->lost += table_compare(old ? &old->table : &none, new ? &new->table : &none, &impact, loss);
    if (!old || !new || !has_name(old, new) || !has_rows(old, new) ||
        old->table.columns.len != new->table.columns.len)
        VEC_PUSH(arena, &all->tables, impact);
}

/* A table that is gone may have been renamed. */
static Impact compare_all(Arena *arena, Database *before, Database *after)
{
    bool (*const tests[])(const StoredTable *, const StoredTable *) = {has_name, has_rows,
                                                                       has_most_columns};
    Impact all = {.schemas = {text_valid(arena, buf_bytes(&before->schema)),
                              text_valid(arena, buf_bytes(&after->schema))}};
    Strings loss = {0};
    for (size_t test = 0; test < ARRAY_LEN(tests); test++)
        VEC_EACH (old, &before->tables)
            VEC_EACH (new, &after->tables)
                if (!old->is_paired && !new->is_paired && tests[test](old, new)) {
                    old->is_paired = new->is_paired = true;
                    compare_tables(arena, old, new, &all, &loss);
                }
    VEC_EACH (old, &before->tables)
        if (!old->is_paired)
            compare_tables(arena, old, NULL, &all, &loss);
    VEC_EACH (new, &after->tables)
        if (!new->is_paired)
            compare_tables(arena, NULL, new, &all, &loss);
    all.loss = loss.len ? text_some_of(arena, loss, MOST_NAMED) : NULL;
    return all;
}

static bool compare_inside(void *context, Buf *result, Error *error)
{
    const Comparing *comparing = context;
    Arena *arena = comparing->arena;
    const Content *sides[] = {comparing->versions->before, comparing->versions->after};
    Database databases[2] = {0};
    for (int side = 0; side < 2; side++) {
        if (!sides[side]->place)
            continue;
        const char *copy = arena_printf(arena, "%s/%d", comparing->folder, side);
        const char *address = address_of(arena, sides[side], copy, error);
        if (!address)
            return false;
        if (!survey(arena, address, &databases[side]))
            return error_set(error, "SQLite says of the %s one: %s", side ? "new" : "old",
                             sqlite3_errmsg(databases[side].db));
    }
    Impact impact = compare_all(arena, &databases[0], &databases[1]);
    buf_add_text(result, json_compact(fields_write(impact_fields, &impact)));
    return true;
}

bool database_compare(Arena *arena, const Policy *policy, const DatabaseVersions *versions,
                      Impact *impact, Error *error)
{
    AUTO_READER Reader reader = {0};
    AUTO_BUF Buf answer = {0};
    if (!reader_open(arena, &reader, policy, error))
        return false;
    uint64_t size = 0;
    for (size_t at = 0; at < (size_t)2 * DATABASE_FILES; at++) {
        const Content *file = &(at % 2 ? versions->after : versions->before)[at / 2];
        size += content_size(*file);
        if (file->place == CONTENT_ON_DISK)
            reader_grant(&reader, file->file);
    }
    Comparing comparing = {arena, versions, reader.scratch.temp};
    if (!reader_call(&reader, compare_inside, &comparing,
                     LEAST_SECONDS + (int)(size / BYTES_A_SECOND), &answer, error))
        return false;
    AUTO_JSON json_t *json = json_load_bounded(buf_bytes(&answer), 0, NULL);
    Impact read = *impact;
    if (!json || fields_read(arena, impact_fields, json, &read))
        return error_set(error, "it has too many tables");
    *impact = read;
    return true;
}
