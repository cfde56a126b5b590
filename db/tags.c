#include "db/tags.h"

#include "db/sql.h"
#include "engine/base/text.h"
#include "engine/finding/unfinished.h"
#include "engine/workspace/agent_origin.h"

#define CHECKS_OF_BYTES                                                                            \
    "(SELECT position FROM chain WHERE sha256 = ? AND state IN ('PASSED', 'HELD'))"

const char *tags_of_queue(QueuePart part)
{
    static const char *const rows[] = {
        [QUEUE_WHOLE] = "tags WHERE " TAGS_WAITS,
        [QUEUE_JUDGEMENT] =
            "tags WHERE " TAGS_WAITS " AND NOT " TAGS_HAS(TAG_UNFINISHED, "tags.position"),
        [QUEUE_UNFINISHED] =
            "tags WHERE " TAGS_WAITS " AND " TAGS_HAS(TAG_UNFINISHED, "tags.position")};
    return rows[part];
}

bool tags_put(Db *db, int64_t position, const char *prefix, const char *value, Error *error)
{
    return !value ||
           sql_run(db, "INSERT OR IGNORE INTO tags VALUES (? || ?, ?)",
                   SQL_VALUES(sql_text(prefix), sql_text(value), sql_int(position)), error);
}

bool tags_decide(Db *db, int64_t position, const Link *link, Error *error)
{
    static const char end[] =
        "DELETE FROM tags WHERE tag = '" TAG_STANDING "' AND position IN " CHECKS_OF_BYTES
        " AND position < ?2 AND (NOT ?3 OR (SELECT path FROM facts WHERE position = tags.position)"
        " IS (SELECT path FROM facts WHERE position = ?3))";
    bool approves = text_equal(link->state, "approved");
    if (!approves && !text_is_among(link->state, "rejected BLOCKED"))
        return true;
    /* An approval takes the place of one for the same file. That of a rehearsal is of no code. */
    const SqlValue *values = SQL_VALUES(sql_int(position), sql_int(link->subject));
    return sql_run(db, end,
                   SQL_VALUES(sql_text(link->sha256), sql_int(position),
                              sql_int(approves ? link->subject : 0)),
                   error) &&
           (!approves ||
            sql_run(db,
                    "INSERT OR IGNORE INTO tags SELECT '" TAG_APPROVED_HOLD "', ?1 FROM chain"
                    " WHERE position = ?2 AND state = 'HELD' UNION ALL SELECT '" TAG_STANDING
                    "', ?2"
                    " FROM chain WHERE position = ?2 AND NOT instr(sha256, ':')",
                    values, error));
}

/* All agents share one origin in the filters, and are told apart by their branch. */
bool tags_add(Db *db, int64_t position, const Link *link, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AgentName agent;
    bool is_agent = agent_origin_read(&arena, link->actor, &agent);
    bool ok = tags_put(db, position, "origin:", is_agent ? AGENT_ORIGIN : link->actor, error) &&
              tags_put(db, position, "branch:", is_agent ? agent.branch : NULL, error) &&
              tags_put(db, position, "name:", link->name, error);
    Strings rules = text_words(&arena, text_or_empty(link->rules), " ");
    bool unfinished = text_equal(link->state, "HELD");
    VEC_EACH (rule, &rules) {
        ok = ok && tags_put(db, position, "rule:", *rule, error);
        unfinished &= unfinished_rule(*rule);
    }
    Verdict verdict;
    if (!text_equal(link->kind, "receipt") || !verdict_find(link->state, &verdict))
        return ok;
    ok = ok && tags_put(db, position, "verdict:", link->state, error) &&
         tags_put(db, position, "", unfinished ? TAG_UNFINISHED : NULL, error) &&
         tags_put(db, position, "decision:", verdict_is_command(verdict) ? NULL : "undecided",
                  error);
    if (!ok || verdict != VERDICT_BLOCKED)
        return ok;
    /* No earlier check of blocked bytes is approved, or can be. */
    const SqlValue *values = SQL_VALUES(sql_text(link->sha256));
    return tags_decide(db, position, link, error) &&
           sql_run(db,
                   "DELETE FROM tags WHERE tag = '" TAG_QUEUE "' AND position IN " CHECKS_OF_BYTES,
                   values, error) &&
           sql_run(db,
                   "UPDATE tags SET tag = 'decision:undecided' WHERE tag = 'decision:approved'"
                   " AND position IN " CHECKS_OF_BYTES,
                   values, error);
}
