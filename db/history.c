#include "db/history.h"

#include "db/chain.h"
#include "db/policies.h"
#include "db/selection.h"
#include "db/transaction.h"
#include "engine/base/text.h"

/* c is the row, s the receipt that it is about, and d the link that dates it. */
static const char row_sql[] =
    "SELECT c.kind, c.id, d.at, ifnull(c.name, s.name), c.sha256, c.actor, c.state,"
    " iif(c.kind = 'receipt', c.id, iif(c.kind = '" KIND_POLICY
    "', NULL, s.id)), iif(c.kind = 'receipt', title, " NOTE_OF_C "),"
    " ifnull(c.rules, iif(c.kind = 'decision', s.rules, NULL)),"
    " (SELECT substr(tag, 10) FROM tags"
    "  WHERE tag IN ('decision:approved', 'decision:rejected', 'decision:dismissed')"
    "  AND position = ifnull(c.subject, ?1)),"
    " (SELECT state FROM chain WHERE position = (SELECT max((SELECT max(position) FROM chain"
    "  WHERE sha256 = c.sha256 AND state = column1 AND position < ?1))"
    "  FROM (VALUES ('approved'), ('rejected'), ('" STATE_WITHDRAWN "')))),"
    " f.project, f.totals,"
    " (SELECT state FROM chain WHERE sha256 = c.sha256 AND state IN ('applied', 'undone')"
    "  ORDER BY position DESC LIMIT 1), f.agent, f.repository, f.path, iif(?5, d.actor, NULL),"
    " iif(?5, ifnull(d.note, (SELECT note FROM notes WHERE position = d.position)), NULL),"
    " (SELECT listed FROM facts WHERE position = ifnull(c.subject, ?1))"
    " FROM chain c CROSS JOIN chain d ON d.position = iif(?7 IS NULL, ?1,"
    "  (SELECT max(position) FROM chain WHERE sha256 = c.sha256 AND state = ?7"
    "  AND (NOT ?5 OR subject = ?1)))"
    " LEFT JOIN texts t ON t.position = c.position"
    " LEFT JOIN chain s ON s.position = c.subject"
    " LEFT JOIN facts f ON f.position = iif(c.kind = 'decision', c.subject, ?1)"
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
    int last =
        sql_columns(query, arena,
                    SQL_TEXTS(&row.kind, &row.id, &row.at, &row.name, &row.sha256, &row.origin,
                              &row.state, &row.receipt, &row.title, &row.rules, &decision, &earlier,
                              &row.project, &row.changes, &applied, &row.agent, &row.repository,
                              &row.path, &row.decided_by, &row.note));
    row.listed = (size_t)sql_column_int(query, last);
    row.has_verdict = text_equal(row.kind, "receipt") && verdict_find(row.state, &row.verdict);
    const char *binding = row.sha256;
    row.sha256 = binding_hash(arena, binding);
    row.is_rehearsal = row.has_verdict && !text_equal(row.sha256, binding);
    row.applied = apply_state_of(applied);
    decision_state_find(decision, &row.decision);
    if (row.has_verdict)
        decision_state_find(earlier, &row.earlier);
    VEC_PUSH(arena, page, row);
}

static bool list_rows(Selection *selection, const HistoryFilter *filter, size_t limit, Arena *arena,
                      HistoryPage *page, Error *error)
{
    Query rows =
        sql_query(selection->db, row_sql,
                  SQL_VALUES(sql_int(0), sql_text(selection->since), sql_text(selection->until),
                             sql_int(filter->events), sql_int(filter->standing),
                             sql_int(filter->files), sql_text(selection->dated_by)));
    if (!selection->cursors.len)
        selection_require_any(selection, filter->files);
    int64_t position = 0;
    for (size_t start = page->len;
         page->len - start < limit && !sql_failed(&rows) && selection_next(selection, &position);)
        add_row(&rows, position, filter->part, arena, page);
    return sql_finish(&rows, error);
}

bool history_list(Db *db, const HistoryFilter *filter, size_t limit, Arena *arena,
                  HistoryPage *page, Error *error)
{
    if (!transaction_begin(db, DB_READ, error))
        return false;
    Selection selection;
    bool ok = selection_open(&selection, db, filter, error) &&
              list_rows(&selection, filter, limit, arena, page, error);
    return transaction_end(db, selection_close(&selection, error) && ok, error);
}

/* Each takes one seek, as does each folder that is passed over. */
bool history_values(Db *db, const char *key, const char *start, bool by_folder, size_t most,
                    Arena *arena, Strings *values, Error *error)
{
    const char *prefix = arena_printf(arena, "%s:%s", key, start), *from = prefix, *tag;
    for (size_t seeks = 0; values->len < most && seeks < 2 * most; seeks++) {
        if (!sql_word(db, "SELECT min(tag) FROM tags WHERE tag >= ?", SQL_VALUES(sql_text(from)),
                      arena, &tag, error))
            return false;
        if (!tag || !text_starts(tag, prefix))
            break;
        const char *rest = tag + strlen(prefix);
        const char *slash = by_folder && *rest ? strchr(rest + 1, '/') : NULL;
        if (!slash)
            VEC_PUSH(arena, values, tag + strlen(key) + 1);
        from = slash ? arena_printf(arena, "%.*s%c", (int)(slash - tag), tag, '/' + 1)
                     : arena_printf(arena, "%s\x01", tag);
    }
    return true;
}
