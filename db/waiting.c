#include "db/waiting.h"

#include "db/sql.h"
#include "db/tags.h"
#include "engine/base/clock.h"
#include "engine/base/digest.h"
#include "engine/change/stage.h"

#define TAG_WATCH "watch:"

/* SQL: whether a check in this project takes the place in the queue of one with these `details`. */
#define SAME_PLACE(project)                                                                        \
    "(json_extract(details, '$.project') IS " project                                              \
    " OR json_extract(details, '$.modules.files[0]') IS NULL)"
#define PROJECT_OF_C                                                                               \
    "(SELECT json_extract(details, '$.project') FROM texts WHERE position = c.position)"

enum { MOST_RIVALS = 64, MOST_REPEATS = 1000, MOST_WATCHED = 2000, RECENT_LINKS = 20000 };

static bool set_expiry(Db *db, const Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    int64_t made = 0;
    (void)clock_read(record->receipt.at, &made);
    return sql_script(db,
                      "DELETE FROM tags WHERE tag = '" TAG_QUEUE
                      "' AND position IN (SELECT position FROM tags WHERE " TAGS_EXPIRED ");"
                      "DELETE FROM tags WHERE " TAGS_EXPIRED,
                      error) &&
           sql_run(db, "INSERT OR IGNORE INTO tags VALUES ('" TAG_EXPIRES "' || ?, ?)",
                   SQL_VALUES(sql_text(clock_text(&arena, made + STAGE_SECONDS)),
                              sql_int(record->position)),
                   error);
}

bool waiting_add(Db *db, const Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    return sql_run(db,
                   "DELETE FROM tags WHERE tag = '" TAG_QUEUE "' AND position IN"
                   " (SELECT position FROM chain WHERE sha256 = ?1 AND state = 'HELD')"
                   " AND (SELECT " SAME_PLACE("?2") " FROM texts WHERE position = tags.position)",
                   SQL_VALUES(sql_text(record_binding(&arena, record)),
                              sql_text(record->receipt.project)),
                   error) &&
           (!record_is_rehearsal(record) || set_expiry(db, record, error)) &&
           sql_run(db, "INSERT OR IGNORE INTO tags VALUES ('" TAG_QUEUE "', ?)",
                   SQL_VALUES(sql_int(record->position)), error);
}

bool waiting_remove(Db *db, int64_t position, Error *error)
{
    return sql_run(db, "DELETE FROM tags WHERE tag = '" TAG_QUEUE "' AND position = ?",
                   SQL_VALUES(sql_int(position)), error);
}

bool waiting_count(Db *db, QueuePart part, size_t *count, Error *error)
{
    AUTO_FREE char *sql = mem_printf("SELECT count(*) FROM %s", tags_of_queue(part));
    int64_t number = 0;
    bool ok = sql_number(db, sql, NULL, &number, error);
    *count = (size_t)number;
    return ok;
}

bool waiting_part_of(Db *db, int64_t position, QueuePart *part, Error *error)
{
    bool unfinished = false;
    bool ok = sql_flag(db, "SELECT " TAGS_HAS(TAG_UNFINISHED, "?"), SQL_VALUES(sql_int(position)),
                       &unfinished, error);
    *part = unfinished ? QUEUE_UNFINISHED : QUEUE_JUDGEMENT;
    return ok;
}

bool waiting_find(Db *db, const HistoryRow *row, int64_t *position, Error *error)
{
    // clang-format off
    static const char sql[] =
        "SELECT iif(" TAGS_IS_QUEUED("?2") ", ?2, (SELECT min(position) FROM chain c"
        " WHERE NOT ?3 AND sha256 = ?1 AND state = 'HELD' AND position > ?2"
        " AND " TAGS_IS_QUEUED("c.position") " AND " TAGS_HAS("decision:undecided", "?2")
        " AND (SELECT " SAME_PLACE(PROJECT_OF_C) " FROM texts WHERE position = ?2)))";
    // clang-format on
    return sql_number(
        db, sql,
        SQL_VALUES(sql_text(row->sha256), sql_int(row->position), sql_int(row->is_rehearsal)),
        position, error);
}

bool waiting_list_cleared(Db *db, size_t limit, Arena *arena, Positions *positions, Error *error)
{
    static const char sql[] =
        "SELECT subject FROM chain c WHERE position > (SELECT max(position) FROM chain) - ?"
        " AND kind = 'decision' AND state IN ('rejected', 'dismissed') AND EXISTS (SELECT 1"
        " FROM tags WHERE tag = 'decision:' || c.state AND position = c.subject)"
        " GROUP BY +subject ORDER BY max(position) DESC LIMIT ?";
    return sql_positions(db, sql, SQL_VALUES(sql_int(RECENT_LINKS), sql_int((int64_t)limit)), arena,
                         positions, error);
}

static SqlValue series_tag(Arena *arena, const char *series)
{
    return sql_text(arena_printf(arena, "series:%.24s", digest_sha256(arena, bytes_of(series))));
}

bool waiting_join_series(Db *db, int64_t position, const char *series, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    return sql_run(db, "INSERT INTO tags VALUES (?, ?)",
                   SQL_VALUES(series_tag(&arena, series), sql_int(position)), error);
}

bool waiting_list_series(Db *db, const char *series, Arena *arena, Positions *positions,
                         Error *error)
{
    return sql_positions(
        db,
        "SELECT position FROM (SELECT position FROM tags WHERE tag = ? ORDER BY 1 DESC LIMIT ?) s"
        " WHERE " TAGS_IS_QUEUED("s.position") " LIMIT ?",
        SQL_VALUES(series_tag(arena, series), sql_int(MOST_REPEATS), sql_int(MOST_RIVALS)), arena,
        positions, error);
}

bool waiting_list_bytes(Db *db, const char *sha256, bool all, Arena *arena, Positions *positions,
                        Error *error)
{
    // clang-format off
    static const char sql[] =
        "SELECT position FROM (SELECT position FROM chain WHERE sha256 = ?1 AND state = 'HELD'"
        " UNION ALL SELECT position FROM chain WHERE sha256 BETWEEN ?1 || ':' AND ?1 || ';'"
        " AND (?2 OR " TAGS_HAS(TAG_UNFINISHED, "chain.position") ")) s"
        " WHERE " TAGS_IS_QUEUED("s.position") " LIMIT ?3";
    // clang-format on
    return sql_positions(db, sql, SQL_VALUES(sql_text(sha256), sql_int(all), sql_int(MOST_RIVALS)),
                         arena, positions, error);
}

bool waiting_last_of_bytes(Db *db, const Record *record, const char *sha256, Arena *arena,
                           const char **id, Error *error)
{
    static const char sql[] = "SELECT id FROM chain INDEXED BY chain_by_bytes WHERE " CHAIN_IS_OF(
        "?1") " AND position < ?2 AND kind = 'receipt' ORDER BY position DESC LIMIT 1";
    return sql_word(db, sql, SQL_VALUES(sql_text(sha256), sql_int(record->position)), arena, id,
                    error);
}

bool waiting_last_of_series(Db *db, const Record *record, const char *series,
                            const char *if_approved, Arena *arena, const char **id, Error *error)
{
    // clang-format off
#define BEFORE(tag) \
    "SELECT position FROM (SELECT position FROM tags WHERE tag = " tag " AND position < ?3" \
    " ORDER BY 1 DESC LIMIT ?4) s"
    static const char sql[] =
        "SELECT id FROM (" BEFORE("?1") " UNION ALL " BEFORE("?2")
        " WHERE " TAGS_HAS("decision:approved", "s.position") ") CROSS JOIN chain USING (position)"
        " WHERE NOT " CHAIN_IS_OF("?5") " ORDER BY position DESC LIMIT 1";
    // clang-format on
    return sql_word(db, sql,
                    SQL_VALUES(series_tag(arena, series), series_tag(arena, if_approved),
                               sql_int(record->position), sql_int(MOST_REPEATS),
                               sql_text(record->receipt.sha256)),
                    arena, id, error);
}

bool waiting_watch(Db *db, const WatchedFile *file, bool watches, Error *error)
{
    return sql_run(
        db,
        watches ? "INSERT OR IGNORE INTO tags VALUES ('" TAG_WATCH "' || ? || ?, ?)"
                : "DELETE FROM tags WHERE tag = '" TAG_WATCH "' || ? || ? AND position = ?",
        SQL_VALUES(sql_text(file->stamp), sql_text(file->path), sql_int(file->position)), error);
}

bool waiting_list_watched(Db *db, Arena *arena, WatchedFiles *files, Error *error)
{
    // clang-format off
    static const char sql[] =
        "SELECT position, tag, " TAGS_IS_QUEUED("w.position") " FROM tags w"
        " WHERE tag BETWEEN '" TAG_WATCH "' AND '" TAG_WATCH "~' ORDER BY tag DESC LIMIT ?";
    // clang-format on
    Query query = sql_query(db, sql, SQL_VALUES(sql_int(MOST_WATCHED)));
    while (sql_next(&query)) {
        const char *stamp = sql_column_text(&query, 1, arena) + strlen(TAG_WATCH);
        size_t size = strcspn(stamp, "/");
        VEC_PUSH(arena, files,
                 (WatchedFile){sql_column_int(&query, 0), arena_copy(arena, stamp, size),
                               stamp + size, sql_column_int(&query, 2)});
    }
    return sql_finish(&query, error);
}
