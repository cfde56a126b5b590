#include "db/tags.h"

#include "db/sql.h"
#include "engine/base/text.h"
#include "engine/workspace/agent_origin.h"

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

/* A NULL value adds none. */
static bool add(Db *db, int64_t position, const char *prefix, const char *value, Error *error)
{
    return !value ||
           sql_run(db, "INSERT INTO tags VALUES (? || ?, ?)",
                   SQL_VALUES(sql_text(prefix), sql_text(value), sql_int(position)), error);
}

/* All agents share one origin in the filters, and are told apart by their branch. */
bool tags_add(Db *db, int64_t position, const Link *link, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AgentName agent;
    bool is_agent = agent_origin_read(&arena, link->actor, &agent);
    bool ok = add(db, position, "origin:", is_agent ? AGENT_ORIGIN : link->actor, error) &&
              add(db, position, "branch:", is_agent ? agent.branch : NULL, error) &&
              add(db, position, "name:", link->name, error);
    Strings rules = text_words(&arena, text_or_empty(link->rules), " ");
    VEC_EACH (rule, &rules)
        ok = ok && add(db, position, "rule:", *rule, error);
    return ok;
}

bool tags_add_verdict(Db *db, const Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    int64_t position = record->position;
    return add(db, position, "verdict:", verdict_name(receipt->verdict), error) &&
           (receipt->kind == RECEIPT_COMMAND ||
            add(db, position, "decision:", "undecided", error)) &&
           (receipt->verdict != VERDICT_BLOCKED ||
            add_block(db, record_binding(&arena, record), error));
}
