#include "db/decisions.h"

#include "db/sql.h"
#include "db/tags.h"
#include "engine/base/text.h"

#define SELECT_ACTS                                                                                \
    "SELECT c.state, c.actor, c.at, " NOTE_OF_C                                                    \
    ", (SELECT id FROM chain WHERE position = c.subject),"                                         \
    " c.position, c.subject, c.id, (SELECT actor FROM chain WHERE position = c.subject), c.review"

enum { MOST_IN_FORCE = 16, MOST_HELD = 64 };

static const char *reader = "";

void decisions_keep_notes_for(const char *origin)
{
    reader = origin;
}

static Decision read_act(const Query *query, Arena *arena)
{
    Decision act = {.by = sql_column_text(query, 1, arena),
                    .at = sql_column_text(query, 2, arena),
                    .note = sql_column_text(query, 3, arena),
                    .receipt = sql_column_text(query, 4, arena),
                    .position = sql_column_int(query, 5),
                    .subject = sql_column_int(query, 6),
                    .left_out = sql_column_text(query, 9, arena)};
    decision_state_find(sql_column_text(query, 0, arena), &act.state);
    if (*reader && !text_equal(sql_column_text(query, 8, arena), reader))
        act.note = NULL;
    return act;
}

/* The newest link of these bytes in each state, before the receipt and after it: ten index seeks,
 * however often the bytes were checked. */
static const char newest_sql[] = SELECT_ACTS
    " FROM (VALUES ('approved'), ('rejected'), ('BLOCKED'), ('released'), ('" STATE_WITHDRAWN
    "')) s,"
    " (VALUES (?2), (?3)) below"
    " CROSS JOIN chain c ON c.position = (SELECT position FROM chain WHERE sha256 = ?1"
    " AND state = s.column1 AND position < below.column1 ORDER BY position DESC LIMIT 1)"
    " WHERE c.position <> ?2 ORDER BY c.position";

static bool read_application(Db *db, Record *record, SqlValue binding, Error *error)
{
    Arena *arena = &record->receipt.arena;
    Query query = sql_query(db,
                            SELECT_ACTS " FROM chain c WHERE sha256 = ? AND kind = 'apply'"
                                        " ORDER BY position DESC LIMIT 1",
                            SQL_VALUES(binding));
    if (sql_next(&query)) {
        Decision act = read_act(&query, arena);
        record->applied = (Application){apply_state_of(sql_column_text(&query, 0, arena)), act.by,
                                        act.at, application_paths(arena, act.note)};
    }
    return sql_finish(&query, error);
}

static bool read_dismissal(Db *db, Record *record, SqlValue binding, Error *error)
{
    Query query = sql_query(db,
                            SELECT_ACTS " FROM chain c WHERE sha256 = ?"
                                        " AND state IN ('dismissed', '" STATE_REQUEUED "')"
                                        " AND subject = ? ORDER BY +position DESC LIMIT 1",
                            SQL_VALUES(binding, sql_int(record->position)));
    Decision act = sql_next(&query) ? read_act(&query, &record->receipt.arena) : (Decision){0};
    bool stands = act.state && !record->queued && act.position > record->decision.position;
    record->dismissed = stands ? act : (Decision){0};
    return sql_finish(&query, error);
}

static void withdraw(Record *record)
{
    if (record->decision.state == DECISION_REJECTED)
        record->decision = (Decision){0};
    if (record->earlier.state == DECISION_REJECTED)
        record->earlier = (Decision){0};
}

bool decisions_read(Db *db, Record *record, Error *error)
{
    Arena *arena = &record->receipt.arena;
    SqlValue position = sql_int(record->position ? record->position : INT64_MAX);
    SqlValue binding = sql_text(record_binding(arena, record));
    Query query = sql_query(db, newest_sql, SQL_VALUES(binding, position, sql_int(INT64_MAX)));
    while (sql_next(&query)) {
        Decision act = read_act(&query, arena);
        const char *state = sql_column_text(&query, 0, arena);
        bool later = act.position > position.number;
        if (act.state != DECISION_NONE)
            *(later ? &record->decision : &record->earlier) = act;
        else if (text_equal(state, STATE_WITHDRAWN))
            withdraw(record);
        else if (text_equal(state, "released"))
            record->released = (Release){act.by, act.at, act.note};
        else
            *(later ? &record->blocked_later : &record->blocked_earlier) =
                sql_column_text(&query, 7, arena);
    }
    return sql_finish(&query, error) &&
           sql_flag(db, "SELECT " TAGS_IS_QUEUED("?"), SQL_VALUES(position), &record->queued,
                    error) &&
           read_dismissal(db, record, binding, error) &&
           (!record_is_rehearsal(record) || read_application(db, record, binding, error));
}

bool decisions_in_force(Db *db, const char *sha256, DecisionState state, Arena *arena,
                        Decisions *decisions, Error *error)
{
    bool approvals = state == DECISION_APPROVED;
    Query query = sql_query(
        db,
        SELECT_ACTS " FROM chain c WHERE sha256 = ?1 AND state = ?2 AND position >"
                    " (SELECT ifnull(max((SELECT max(position) FROM chain"
                    "  WHERE sha256 = ?1 AND state = column1)), 0)"
                    "  FROM (VALUES (?3), (?4))) ORDER BY position DESC LIMIT ?5",
        SQL_VALUES(sql_text(sha256), sql_text(decision_state_name(state)),
                   sql_text(approvals ? "rejected" : "approved"),
                   sql_text(approvals ? "BLOCKED" : STATE_WITHDRAWN), sql_int(MOST_IN_FORCE)));
    while (sql_next(&query))
        VEC_PUSH(arena, decisions, read_act(&query, arena));
    return sql_finish(&query, error);
}

#define HELD_CHECKS " FROM chain c WHERE sha256 = ?1 AND state = 'HELD'"

bool decisions_list_held(Db *db, const char *sha256, Arena *arena, Positions *positions,
                         Error *error)
{
    static const char sql[] =
        "SELECT position" HELD_CHECKS " AND (position = (SELECT max(position)" HELD_CHECKS ")"
        " OR " TAGS_IS_QUEUED("c.position") " OR " TAGS_HAS(
            "decision:dismissed", "c.position") ") ORDER BY 1 DESC LIMIT ?2";
    return sql_positions(db, sql, SQL_VALUES(sql_text(sha256), sql_int(MOST_HELD)), arena,
                         positions, error);
}

bool decisions_mark_one(Db *db, int64_t position, DecisionState state, Error *error)
{
    return sql_run(db,
                   "UPDATE tags SET tag = 'decision:' || ? WHERE position = ? AND tag IN"
                   " ('decision:undecided', 'decision:approved', 'decision:rejected',"
                   " 'decision:dismissed')",
                   SQL_VALUES(sql_text(decision_state_name(state)), sql_int(position)), error);
}

bool decisions_mark(Db *db, const char *sha256, DecisionState state, Error *error)
{
    static const char sql[] =
        "UPDATE tags SET tag = 'decision:' || iif(?2 = 'approved' AND position <="
        " (SELECT max(position) FROM chain WHERE sha256 = ?1 AND state = 'BLOCKED'),"
        " 'undecided', ?2)"
        " WHERE tag IN ('decision:undecided', 'decision:approved', 'decision:rejected',"
        " iif(?2 = 'undecided', '', 'decision:dismissed'))"
        " AND position IN (SELECT position FROM chain c WHERE sha256 = ?1 AND kind = 'receipt'"
        " AND NOT " TAGS_IS_QUEUED("c.position") ")";
    return sql_run(db, sql, SQL_VALUES(sql_text(sha256), sql_text(decision_state_name(state))),
                   error);
}

bool decisions_file_newest(Db *db, const char *key, Error *error)
{
    return sql_run(db, "INSERT INTO tags SELECT 'decided:' || ?, max(position) FROM chain",
                   SQL_VALUES(sql_text(key)), error);
}

bool decisions_list_filed(Db *db, const char *key, size_t most, Arena *arena,
                          FiledDecisions *decisions, Error *error)
{
    Query query =
        sql_query(db,
                  SELECT_ACTS ", EXISTS (SELECT 1 FROM chain WHERE sha256 = c.sha256"
                              " AND state IN ('rejected', 'BLOCKED') AND position > c.position)"
                              " FROM tags t CROSS JOIN chain c ON c.position = t.position"
                              " WHERE tag BETWEEN 'decided:' || ?1 AND 'decided:' || ?1 || '~'"
                              " AND c.kind = 'decision' ORDER BY t.position DESC LIMIT ?2",
                  SQL_VALUES(sql_text(key), sql_int((int64_t)most)));
    while (sql_next(&query))
        VEC_PUSH(
            arena, decisions,
            (FiledDecision){read_act(&query, arena),
                            sql_column_int(&query, sqlite3_column_count(query.statement) - 1)});
    return sql_finish(&query, error);
}
