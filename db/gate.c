#include "db/gate.h"

#include "db/project_approval.h"
#include "db/release.h"
#include "db/sql.h"
#include "db/store.h"
#include "engine/base/digest.h"

static bool read_newest(Db *db, Record *newest, Error *error)
{
    Receipt *receipt = &newest->receipt;
    Query query = sql_query(db,
                            "SELECT position, id, state FROM chain WHERE position = (SELECT max(("
                            "SELECT max(position) FROM chain WHERE sha256 = ? AND state = column1))"
                            " FROM (VALUES ('PASSED'), ('HELD'), ('BLOCKED')))",
                            SQL_VALUES(sql_text(receipt->sha256)));
    if (sql_next(&query)) {
        newest->position = sql_column_int(&query, 0);
        receipt->id = sql_column_text(&query, 1, &receipt->arena);
        verdict_find(sql_column_text(&query, 2, &receipt->arena), &receipt->verdict);
    }
    return sql_finish(&query, error) && (!receipt->id || store_read_decisions(db, newest, error)) &&
           (newest->current.state != DECISION_APPROVED || store_read_text(db, newest, error));
}

static GateState state_of(const Record *newest)
{
    if (!newest->receipt.id)
        return GATE_UNCHECKED;
    if (newest->receipt.verdict == VERDICT_BLOCKED)
        return GATE_BLOCKED;
    if (newest->current.state == DECISION_NONE)
        return GATE_UNDECIDED;
    if (newest->current.state == DECISION_REJECTED)
        return GATE_REJECTED;
    return release_is_partial(newest) ? GATE_UNDECIDED : GATE_APPROVED;
}

bool gate_judge(Db *db, Bytes bytes, Arena *arena, Gate *gate, Error *error)
{
    /* The record borrows the caller's arena. */
    Record newest = {.receipt.arena = *arena};
    Receipt *receipt = &newest.receipt;
    receipt->sha256 = digest_sha256(&receipt->arena, bytes);
    bool ok = sql_begin(db, DB_READ, error) && sql_end(db, read_newest(db, &newest, error), error);
    *arena = receipt->arena;
    if (ok)
        *gate = (Gate){state_of(&newest),
                       receipt->sha256,
                       receipt->id,
                       receipt->verdict,
                       newest.current,
                       newest.current.state == DECISION_APPROVED && release_is_partial(&newest),
                       newest.lapse};
    return ok;
}

bool gate_judge_file(Db *db, const char *path, Bytes bytes, Arena *arena, Gate *gate, Error *error)
{
    if (!gate_judge(db, bytes, arena, gate, error) ||
        (gate->state == GATE_APPROVED &&
         !project_approval_at(db, &gate->decision, path, arena, &gate->lapse, error)))
        return false;
    if (gate->lapse && gate->state == GATE_APPROVED) {
        gate->state = GATE_UNDECIDED;
        gate->decision = (Decision){0};
    }
    return true;
}

const char *gate_state_name(GateState state)
{
    static const char *const names[] = {
        [GATE_APPROVED] = "approved",   [GATE_UNCHECKED] = "unchecked",
        [GATE_UNDECIDED] = "undecided", [GATE_REJECTED] = "rejected",
        [GATE_BLOCKED] = "blocked",
    };
    return names[state];
}
