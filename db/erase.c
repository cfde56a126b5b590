#include "db/erase.h"

#include "db/reindex.h"
#include "db/sql.h"
#include "db/tags.h"
#include "db/waiting.h"
#include "engine/base/signals.h"

bool erase_list_checks(Db *db, const char *sha256, Arena *arena, Positions *checks, Error *error)
{
    return sql_positions(
        db,
        "SELECT position FROM chain JOIN texts USING (position) WHERE " CHAIN_IS_OF(
            "?1") " ORDER BY 1",
        SQL_VALUES(sql_text(sha256)), arena, checks, error);
}

bool erase_list_users(Db *db, const char *sha256, const char *input, Arena *arena,
                      Positions *checks, Error *error)
{
    return sql_positions(db,
                         "SELECT position FROM uses JOIN chain USING (position)"
                         " WHERE NOT " CHAIN_IS_OF("?1") " AND uses.sha256 = ?2 ORDER BY 1",
                         SQL_VALUES(sql_text(sha256), sql_text(input)), arena, checks, error);
}

bool erase_list_mentions(Db *db, const char *sha256, const char *word, int64_t after, Arena *arena,
                         Positions *checks, Error *error)
{
    return sql_positions(
        db,
        "SELECT position FROM texts CROSS JOIN chain USING (position) WHERE position > ?3"
        " AND (instr(details, ?1) OR instr(words, ?2)"
        "  OR instr(details, ?2) AND instr(json_extract(details, '$.inputs.args', "
        "'$.rehearsal.summary'), ?2)"
        "  OR actor = 'run' AND instr(source, ?2))"
        " AND NOT " CHAIN_IS_OF("?1") " ORDER BY 1",
        SQL_VALUES(sql_text(sha256), sql_text(word), sql_int(after)), arena, checks, error);
}

bool erase_list_rehearsals(Db *db, const char *sha256, Arena *arena, Strings *ids, Error *error)
{
    Query query = sql_query(
        db,
        "SELECT id FROM chain WHERE " CHAIN_IS_OF("?1") " AND sha256 <> ?1 AND kind = 'receipt'",
        SQL_VALUES(sql_text(sha256)));
    while (sql_next(&query))
        VEC_PUSH(arena, ids, sql_column_text(&query, 0, arena));
    return sql_finish(&query, error);
}

bool erase_list_notes(Db *db, Arena *arena, StoredNotes *notes, Error *error)
{
    Query query = sql_query(
        db,
        "SELECT position, subject, sha256, n.note FROM notes n CROSS JOIN chain USING (position)",
        NULL);
    while (sql_next(&query))
        VEC_PUSH(arena, notes,
                 (StoredNote){sql_column_int(&query, 0), sql_column_int(&query, 1),
                              sql_column_text(&query, 2, arena),
                              sql_column_text(&query, 3, arena)});
    return sql_finish(&query, error);
}

bool erase_next_input(Db *db, int64_t after, Arena *arena, const char **sha256, Arena *scratch,
                      Bytes *content, Error *error)
{
    Query query = sql_query(db,
                            "SELECT sha256, content FROM inputs i WHERE sha256 > ? AND EXISTS"
                            " (SELECT 1 FROM uses WHERE sha256 = i.sha256 AND position > ?)"
                            " ORDER BY sha256 LIMIT 1",
                            SQL_VALUES(sql_text(*sha256), sql_int(after)));
    *sha256 = sql_next(&query) ? sql_column_text(&query, 0, arena) : NULL;
    *content = *sha256 ? sql_column_bytes(&query, 1, scratch) : (Bytes){0};
    return sql_finish(&query, error);
}

static bool record_erasure(Db *db, int64_t subject, const char *sha256, Error *error)
{
    Link link = {.kind = "erasure", .subject = subject, .sha256 = sha256, .state = "erased"};
    return chain_append(db, link, NULL, error);
}

bool erase_text(Db *db, int64_t position, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const SqlValue *values = SQL_VALUES(sql_int(position));
    const char *binding;
    return sql_word(db, "SELECT sha256 FROM chain WHERE position = ?", values, &arena, &binding,
                    error) &&
           record_erasure(db, position, binding, error) &&
           sql_run(db,
                   "INSERT OR IGNORE INTO tags SELECT '" TAG_MODULES "', position FROM texts"
                   " WHERE position = ? AND json_extract(details, '$.project') IS NOT NULL"
                   " AND json_extract(details, '$.change_only') IS NOT 1"
                   " AND json_array_length(details, '$.modules.files') IS NOT 0",
                   values, error) &&
           sql_run(db, "DELETE FROM texts WHERE position = ?", values, error) &&
           waiting_remove(db, position, error);
}

bool erase_covers_note(Db *db, const char *sha256, int64_t position, bool *covers, Error *error)
{
    return sql_flag(db,
                    "SELECT 1 FROM chain WHERE sha256 = ? AND state = 'erased' AND position > ?",
                    SQL_VALUES(sql_text(sha256), sql_int(position)), covers, error);
}

/* An erasure with no subject is of notes alone. */
bool erase_note(Db *db, const StoredNote *note, Error *error)
{
    bool covered;
    return erase_covers_note(db, note->sha256, note->position, &covered, error) &&
           (covered || record_erasure(db, 0, note->sha256, error)) &&
           sql_run(db, "DELETE FROM notes WHERE position = ?", SQL_VALUES(sql_int(note->position)),
                   error);
}

/* To delete a row, FTS5 writes its words once more, as marks that may outlive a merge. */
bool erase_finish(Db *db, const Strings *inputs, Error *error)
{
    VEC_EACH (input, inputs)
        if (!sql_run(db, "DELETE FROM uses WHERE sha256 = ?", SQL_VALUES(sql_text(*input)), error))
            return false;
    return sql_script(db,
                      "DELETE FROM uses WHERE position NOT IN (SELECT position FROM texts);"
                      "DELETE FROM inputs WHERE sha256 NOT IN (SELECT sha256 FROM uses)",
                      error) &&
           reindex_erased(db, error);
}

/* Pages that were freed or split before now may hold the text, whatever secure_delete says. There
 * is a log to empty only where another program keeps the file in WAL mode. */
bool erase_scrub(Db *db, Error *error)
{
    sigset_t before = signals_block();
    bool rewritten = sql_script(db, "VACUUM", error);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return rewritten && (sqlite3_wal_checkpoint_v2(db->sqlite, "main", SQLITE_CHECKPOINT_TRUNCATE,
                                                   NULL, NULL) == SQLITE_OK ||
                         sql_fail(db, error));
}
