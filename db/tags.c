#include "db/tags.h"

#include "db/sql.h"
#include "engine/base/buf.h"
#include "engine/workspace/origin.h"

#define CHECKS_OF_BYTES                                                                            \
    "(SELECT position FROM chain WHERE sha256 = ? AND state IN ('PASSED', 'HELD'))"

/* No earlier check of blocked bytes is approved, or can be. */
static bool add_block(Db *db, const char *sha256, Error *error)
{
    const SqlValue *values = SQL_VALUES(sql_text(sha256));
    return sql_run(db,
                   "DELETE FROM tags WHERE tag = '" TAG_QUEUE "' AND position IN " CHECKS_OF_BYTES,
                   values, error) &&
           sql_run(db,
                   "UPDATE tags SET tag = 'decision:undecided' WHERE tag = 'decision:approved'"
                   " AND position IN " CHECKS_OF_BYTES,
                   values, error);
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

bool tags_add_receipt(Db *db, int64_t position, const Receipt *receipt, const Strings *rules,
                      Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Strings tags = {0};
    if (receipt->kind != RECEIPT_COMMAND)
        VEC_PUSH(&arena, &tags, "decision:undecided");
    VEC_PUSH(&arena, &tags, arena_printf(&arena, "verdict:%s", verdict_name(receipt->verdict)));
    add_origin(&arena, &tags, receipt->origin);
    VEC_PUSH(&arena, &tags, arena_printf(&arena, "name:%s", receipt->name));
    VEC_EACH (rule, rules)
        VEC_PUSH(&arena, &tags, arena_printf(&arena, "rule:%s", *rule));
    return insert(db, &arena, position, &tags, error) &&
           (receipt->verdict != VERDICT_BLOCKED || add_block(db, receipt->sha256, error));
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
