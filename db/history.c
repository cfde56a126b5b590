#include "db/history.h"

#include "db/chain.h"
#include "db/search.h"
#include "db/sql.h"
#include "db/tags.h"
#include "db/transaction.h"
#include "engine/base/text.h"

#include <sys/param.h>

enum { STEPS_PER_SEEK = 16, MOST_ORIGINS = 64, MOST_REPEATS = 1000 };

/* One condition, as the list of the positions that meet it. */
typedef struct {
    Query query;
    int64_t at; /* 0 before the first step */
    bool seeks; /* starting over somewhere else is cheap */
} Cursor;

/* The cursors leapfrog, so a page costs as the rarest condition does, however long the record. */
typedef struct {
    Db *db;
    Arena arena;
    VEC(Cursor) cursors;
    bool rising;
    const char *since, *until;
    const char *dated_by; /* the state of the decision whose time counts; NULL for the row's */
    int64_t first, last;
} Selection;

static void require(Selection *selection, const char *position, const char *list, const char *value,
                    bool seeks)
{
    bool rising = selection->rising;
    const char *sql =
        arena_printf(&selection->arena, "SELECT %s FROM %s ?2 AND %s %s ?1 ORDER BY 1 %s", position,
                     list, position, rising ? ">=" : "<=", rising ? "" : "DESC");
    SqlValue start = sql_int(rising ? selection->first : selection->last);
    Query query = sql_query(selection->db, sql, SQL_VALUES(start, sql_text(value)));
    VEC_PUSH(&selection->arena, &selection->cursors, (Cursor){query, .seeks = seeks});
}

static void require_tag(Selection *selection, const char *prefix, const char *value)
{
    if (value)
        require(selection, "position",
                "tags WHERE tag =", arena_printf(&selection->arena, "%s%s", prefix, value), true);
}

static bool require_filter(Selection *selection, const HistoryFilter *filter, Error *error)
{
    Search search = {0};
    if (filter->search &&
        !search_prepare(selection->db, filter->search, &selection->arena, &search, error))
        return false;
    if (filter->queue)
        require(selection, "position",
                arena_printf(&selection->arena, "%s AND '' <>", tags_of_queue(filter->part)),
                TAG_QUEUE, true);
    require_tag(selection, "verdict:", filter->verdict);
    require_tag(selection, "decision:", filter->decision);
    require_tag(selection, "rule:", filter->rule);
    require_tag(selection, "origin:", filter->origin);
    require_tag(selection, "branch:", filter->branch);
    require_tag(selection, "name:", filter->name);
    if (search.match)
        require(selection, "rowid", "search WHERE search MATCH", search.match, !search.has_prefix);
    VEC_EACH (word, &search.unspaced)
        require(selection, "position",
                "texts WHERE instr(lower(words || ' ' || source), lower(?2)) AND '' <>", *word,
                true);
    if (filter->sha256)
        require(selection, "position",
                "chain INDEXED BY chain_by_bytes WHERE " CHAIN_IS_OF("?2") " AND '' <>",
                filter->sha256, false);
    if (!selection->cursors.len)
        require(selection, "position", "chain WHERE kind <>", "replay", true);
    return true;
}

static bool is_past(const Selection *selection, int64_t position, int64_t mark)
{
    return selection->rising ? position > mark : position < mark;
}

/* Moves to `target`, or to the first position past it. False at the end of the list. */
static bool advance(const Selection *selection, Cursor *cursor, int64_t target)
{
    for (int steps = 0; !cursor->at || is_past(selection, target, cursor->at); steps++) {
        if (steps == STEPS_PER_SEEK && cursor->seeks)
            sql_again(&cursor->query, target);
        if (!sql_next(&cursor->query))
            return false;
        cursor->at = sql_column_int(&cursor->query, 0);
    }
    return true;
}

/* Moves `target` on to the first position that is in every list. */
static bool find_match(Selection *selection, int64_t *target)
{
    for (size_t agreed = 0, turn = 0; agreed < selection->cursors.len; turn++) {
        Cursor *cursor = &selection->cursors.items[turn % selection->cursors.len];
        if (!advance(selection, cursor, *target))
            return false;
        agreed = cursor->at == *target ? agreed + 1 : 1;
        *target = cursor->at;
    }
    return *target >= selection->first && *target <= selection->last;
}

/* The distinct tags from ?1 to ?2, at one seek each. */
#define WITH_TAGS                                                                                  \
    "WITH RECURSIVE walk (tag) AS (SELECT min(tag) FROM tags WHERE tag >= ?1 UNION ALL"            \
    " SELECT (SELECT min(tag) FROM tags WHERE tag > walk.tag) FROM walk WHERE tag <= ?2) "

/* Clocks get set back, so days only narrow the positions, and each row is still looked at. */
static bool find_span(Selection *selection, const HistoryFilter *filter, Error *error)
{
    Arena *arena = &selection->arena;
    selection->since = text_or_empty(filter->since);
    /* "~" sorts after whatever can follow the start of a time. */
    selection->until = arena_printf(arena, "%s~", text_or_empty(filter->until));
    selection->first = filter->after + 1;
    selection->last = filter->before ? filter->before - 1 : INT64_MAX;
    if (!filter->since && !filter->until)
        return true;
    DecisionState state;
    if (filter->decision && decision_state_find(filter->decision, &state) && state != DECISION_NONE)
        selection->dated_by = filter->decision;
    Query query =
        sql_query(selection->db,
                  WITH_TAGS "SELECT min((SELECT min(position) FROM tags WHERE tag = walk.tag)),"
                            " max((SELECT max(position) FROM tags WHERE tag = walk.tag))"
                            " FROM walk WHERE tag <= ?2",
                  SQL_VALUES(sql_text(arena_printf(arena, TAG_DAY "%.10s", selection->since)),
                             sql_text(arena_printf(arena, TAG_DAY "%s", selection->until))));
    if (sql_next(&query)) {
        /* A check comes before its decision, by any length of time. */
        if (!selection->dated_by)
            selection->first = MAX(selection->first, sql_column_int(&query, 0));
        selection->last = MIN(selection->last, sql_column_int(&query, 1));
    }
    return sql_finish(&query, error);
}

static const char row_sql[] =
    "SELECT c.kind, c.id, d.at, ifnull(c.name, s.name), c.sha256, c.actor, c.state,"
    " iif(c.kind = 'receipt', c.id, s.id), iif(c.kind = 'receipt', title, " NOTE_OF_C "), c.rules,"
    " (SELECT substr(tag, 10) FROM tags"
    "  WHERE tag IN ('decision:approved', 'decision:rejected', 'decision:dismissed')"
    "  AND position = ?1),"
    " (SELECT state FROM chain WHERE position = (SELECT max((SELECT max(position) FROM chain"
    "  WHERE sha256 = c.sha256 AND state = column1 AND position < ?1))"
    "  FROM (VALUES ('approved'), ('rejected'), ('" STATE_WITHDRAWN "')))),"
    " iif(?5, json_extract(details, '$.project'), NULL),"
    " iif(?5, json_extract(details, '$.rehearsal.totals'), NULL),"
    " (SELECT state FROM chain WHERE sha256 = c.sha256 AND state IN ('applied', 'undone')"
    "  ORDER BY position DESC LIMIT 1)"
    " FROM chain c CROSS JOIN chain d ON d.position = iif(?7 IS NULL, ?1,"
    "  (SELECT max(position) FROM chain WHERE sha256 = c.sha256 AND state = ?7))"
    " LEFT JOIN texts t ON t.position = c.position"
    " LEFT JOIN chain s ON s.position = c.subject"
    " WHERE c.position = ?1 AND d.at BETWEEN ?2 AND ?3"
    " AND CASE c.kind WHEN 'receipt' THEN 1 WHEN 'replay' THEN 0 WHEN 'file' THEN ?6"
    " WHEN 'agent' THEN ?6 ELSE ?4 END";

static void add_row(Query *query, int64_t position, QueuePart part, Arena *arena, HistoryPage *page)
{
    sql_again(query, position);
    if (!sql_next(query))
        return;
    HistoryRow row = {.position = position, .part = part};
    const char *decision, *earlier, *applied;
    const char **columns[] = {&row.kind,   &row.id,    &row.at,      &row.name,    &row.sha256,
                              &row.origin, &row.state, &row.receipt, &row.title,   &row.rules,
                              &decision,   &earlier,   &row.project, &row.changes, &applied};
    for (int at = 0; at < (int)ARRAY_LEN(columns); at++)
        *columns[at] = sql_column_bytes(query, at, arena).data;
    row.has_verdict = text_equal(row.kind, "receipt") && verdict_find(row.state, &row.verdict);
    const char *binding = row.sha256;
    row.sha256 = binding_hash(arena, binding);
    if (row.has_verdict) {
        row.is_rehearsal = !text_equal(row.sha256, binding);
        row.applied = apply_state_of(applied);
        decision_state_find(decision, &row.decision);
        decision_state_find(earlier, &row.earlier);
    }
    VEC_PUSH(arena, page, row);
}

static bool list_rows(Selection *selection, const HistoryFilter *filter, size_t limit, Arena *arena,
                      HistoryPage *page, Error *error)
{
    Query rows =
        sql_query(selection->db, row_sql,
                  SQL_VALUES(sql_int(0), sql_text(selection->since), sql_text(selection->until),
                             sql_int(filter->events), sql_int(filter->queue),
                             sql_int(filter->files), sql_text(selection->dated_by)));
    int64_t position = selection->rising ? selection->first : selection->last;
    for (size_t start = page->len;
         page->len - start < limit && !sql_failed(&rows) && find_match(selection, &position);
         position += selection->rising ? 1 : -1)
        add_row(&rows, position, filter->part, arena, page);
    return sql_finish(&rows, error);
}

bool history_list(Db *db, const HistoryFilter *filter, size_t limit, Arena *arena,
                  HistoryPage *page, Error *error)
{
    if (!transaction_begin(db, DB_READ, error))
        return false;
    Selection selection = {db, .rising = filter->oldest_first};
    bool ok = find_span(&selection, filter, error) && require_filter(&selection, filter, error) &&
              list_rows(&selection, filter, limit, arena, page, error);
    VEC_EACH (cursor, &selection.cursors)
        ok &= sql_finish(&cursor->query, error);
    arena_free(&selection.arena);
    return transaction_end(db, ok, error);
}

bool history_origins(Db *db, Arena *arena, Strings *origins, Error *error)
{
    Query query =
        sql_query(db, WITH_TAGS "SELECT substr(tag, 8) FROM walk WHERE tag <= ?2 LIMIT ?3",
                  SQL_VALUES(sql_text("origin:"), sql_text("origin;"), sql_int(MOST_ORIGINS)));
    while (sql_next(&query))
        VEC_PUSH(arena, origins, sql_column_text(&query, 0, arena));
    return sql_finish(&query, error);
}
