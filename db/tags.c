#include "db/tags.h"

#include "db/sql.h"
#include "db/store.h"
#include "engine/base/buf.h"
#include "engine/workspace/origin.h"

#define RECEIPTS_OF_BYTES "SELECT position FROM chain WHERE sha256 = ?1 AND kind = 'receipt'"

/* Of any bytes, only the newest HELD receipt can be in the queue. */
static bool leave_queue(Db *db, const char *sha256, int64_t before, Error *error)
{
    return sql_run(db,
                   "DELETE FROM tags WHERE tag = '" TAG_QUEUE "' AND position = (" RECEIPTS_OF_BYTES
                   " AND state = 'HELD' AND position < ?2 ORDER BY position DESC LIMIT 1)",
                   SQL_VALUES(sql_text(sha256), sql_int(before)), error);
}

static bool lapse_approvals(Db *db, const char *sha256, Error *error)
{
    return sql_run(db,
                   "UPDATE tags SET tag = 'decision:undecided' WHERE tag = 'decision:approved'"
                   " AND position IN (" RECEIPTS_OF_BYTES " AND state IN ('PASSED', 'HELD'))",
                   SQL_VALUES(sql_text(sha256)), error);
}

bool tags_add_link(Db *db, int64_t position, const char *at, Error *error)
{
    return sql_run(db, "INSERT INTO tags VALUES ('" TAG_DAY "' || substr(?, 1, 10), ?)",
                   SQL_VALUES(sql_text(at), sql_int(position)), error);
}

static bool insert(Db *db, Arena *arena, int64_t position, const Strings *tags, Error *error)
{
    AUTO_BUF Buf sql = {0};
    SqlValue *values = arena_alloc(arena, (tags->len + 2) * sizeof *values);
    values[0] = sql_int(position);
    for (size_t at = 0; at < tags->len; at++) {
        buf_printf(&sql, "%s (?%zu, ?1)", at ? "," : "INSERT INTO tags VALUES", at + 2);
        values[at + 1] = sql_text(tags->items[at]);
    }
    return sql_run(db, buf_text(&sql), values, error);
}

/* All agents share one origin in the filters, and are told apart by their branch. */
static void add_origin(Arena *arena, Strings *tags, const char *origin)
{
    AgentName agent;
    bool is_agent = agent_origin_read(arena, origin, &agent);
    VEC_PUSH(arena, tags, arena_printf(arena, "origin:%s", is_agent ? AGENT_ORIGIN : origin));
    if (is_agent)
        VEC_PUSH(arena, tags, arena_printf(arena, "branch:%s", agent.branch));
}

/* A decision on the bytes stands for a new check of them too, so nothing is left to wait for. */
static bool add_queue(Db *db, Arena *arena, Strings *tags, int64_t position, const Receipt *receipt,
                      Error *error)
{
    AUTO_RECORD Record record = {*receipt, position};
    record.receipt.arena = (Arena){0};
    if (!store_read_decisions(db, &record, error))
        return false;
    if (record.current.state == DECISION_NONE)
        VEC_PUSH(arena, tags, TAG_QUEUE);
    return true;
}

bool tags_add_receipt(Db *db, int64_t position, const Receipt *receipt, const Strings *rules,
                      Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Strings tags = {0};
    if (!receipt->command)
        VEC_PUSH(&arena, &tags, "decision:undecided");
    VEC_PUSH(&arena, &tags, arena_printf(&arena, "verdict:%s", verdict_name(receipt->verdict)));
    add_origin(&arena, &tags, receipt->origin);
    VEC_PUSH(&arena, &tags, arena_printf(&arena, "name:%s", receipt->name));
    if (receipt->modules.files.len)
        VEC_PUSH(&arena, &tags, TAG_MODULES);
    VEC_EACH (rule, rules)
        VEC_PUSH(&arena, &tags, arena_printf(&arena, "rule:%s", *rule));
    if (receipt->verdict == VERDICT_HELD && !add_queue(db, &arena, &tags, position, receipt, error))
        return false;

    return insert(db, &arena, position, &tags, error) &&
           (receipt->verdict == VERDICT_PASSED || receipt->command ||
            leave_queue(db, receipt->sha256, position, error)) &&
           (receipt->verdict != VERDICT_BLOCKED || lapse_approvals(db, receipt->sha256, error));
}

bool tags_add_attempt(Db *db, int64_t position, const char *origin, const char *name,
                      const char *rule, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Strings tags = {0};
    add_origin(&arena, &tags, origin);
    if (name)
        VEC_PUSH(&arena, &tags, arena_printf(&arena, "name:%s", name));
    if (rule)
        VEC_PUSH(&arena, &tags, arena_printf(&arena, "rule:%s", rule));
    return insert(db, &arena, position, &tags, error);
}

bool tags_add_decision(Db *db, const char *sha256, DecisionState state, Error *error)
{
    return leave_queue(db, sha256, INT64_MAX, error) &&
           sql_run(db,
                   "UPDATE tags SET tag = 'decision:' || iif(?2 = 'approved' AND position <="
                   " (SELECT max(position) FROM chain WHERE sha256 = ?1 AND state = 'BLOCKED'),"
                   " 'undecided', ?2)"
                   " WHERE tag IN ('decision:undecided', 'decision:approved', 'decision:rejected')"
                   " AND position IN (" RECEIPTS_OF_BYTES ")",
                   SQL_VALUES(sql_text(sha256), sql_text(decision_state_name(state))), error);
}

bool tags_add_erasure(Db *db, const char *sha256, Error *error)
{
    return leave_queue(db, sha256, INT64_MAX, error);
}
