#include "db/facts.h"

#include "db/sql.h"
#include "db/tags.h"
#include "engine/base/text.h"
#include "engine/git/git.h"
#include "engine/receipt/targets.h"
#include "engine/workspace/agent_origin.h"

enum { SUM_EVERY = 61 }; /* not every position has facts */

typedef struct {
    const char *verdict, *agent, *repository, *path, *project;
    const Rehearsed *rehearsed; /* or NULL */
    Targets targets;
} Facts;

const char *facts_agent(Arena *arena, const char *agent)
{
    return agent ? targets_spell(arena, claim_product(text_lower(arena, bytes_of(agent)))) : NULL;
}

static bool write_facts(Db *db, int64_t position, const Link *link, const Facts *facts,
                        Error *error)
{
    Arena *arena = facts->targets.arena;
    AgentName caged;
    const Rehearsed *rehearsed = facts->rehearsed;
    const char *agent = facts_agent(arena, facts->agent);
    const char *repository = targets_spell(
        arena, agent_origin_read(arena, link->actor, &caged) ? caged.repo : facts->repository);
    bool ok =
        sql_run(db,
                "INSERT OR REPLACE INTO facts SELECT position, at, ?, rules, ?, ?, ?, ?, ?, ?, ?"
                " FROM chain WHERE position = ?",
                SQL_VALUES(sql_text(facts->verdict), sql_text(agent), sql_text(repository),
                           sql_text(text_join_all(arena, &facts->targets.stopped, "\n")),
                           sql_text(facts->path), sql_text(facts->project),
                           sql_text(rehearsed ? rehearsed->totals : NULL),
                           sql_int(rehearsed ? (int64_t)rehearsed->changes.len : 0),
                           sql_int(position)),
                error) &&
        tags_put(db, position, TAG_AGENT, agent, error) &&
        tags_put(db, position, TAG_REPOSITORY, repository, error);
    VEC_EACH (level, &facts->targets.levels)
        ok = ok && tags_put(db, position, TAG_TARGET, *level, error);
    VEC_EACH (target, &facts->targets.stopped)
        ok = ok && tags_put(db, position, TAG_STOPPED, *target, error);
    return ok && (position % SUM_EVERY || facts_sum(db, position, error));
}

bool facts_of_receipt(Db *db, int64_t position, const Link *link, const Receipt *receipt,
                      Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Facts facts = {link->state,
                   receipt->claim.agent,
                   receipt->repository ? receipt->repository : receipt->project,
                   receipt->path,
                   receipt->project,
                   receipt->rehearsal,
                   {&arena}};
    targets_of_receipt(&facts.targets, receipt);
    return write_facts(db, position, link, &facts, error);
}

bool facts_of_event(Db *db, int64_t position, const Link *link, const char *agent, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Facts facts = {.agent = agent, .targets = {&arena}};
    const char *name = text_or_empty(link->name), *root = NULL;
    bool is_file = text_equal(link->kind, "file"), refused = text_ends(link->state, "refused");
    /* An attempt's note ends with the root that its path starts from. */
    for (const char *rest = is_file ? link->note : NULL; rest && (rest = strstr(rest, " in /"));)
        root = rest += strlen(" in ");
    facts.repository = root ? git_nearest_root(&arena, root) : NULL;
    bool is_site = !is_file && strcspn(name, ".:") < strcspn(name, "/ ");
    if (refused || (is_file && text_equal(link->state, "written")))
        targets_add(&facts.targets, name,
                    is_file   ? TARGET_PATH
                    : is_site ? TARGET_HOST
                              : TARGET_NAME,
                    root, refused);
    return write_facts(db, position, link, &facts, error);
}

#define ERASED_OR_TRIMMED "(SELECT subject FROM chain WHERE kind = 'erasure')"
#define TAGS_FROM(prefix) "tag >= '" prefix "' AND tag < '" prefix "' || x'ff'"
#define PRIVATE_TAGS                                                                               \
    TAGS_FROM(TAG_AGENT)                                                                           \
    " OR " TAGS_FROM(TAG_REPOSITORY) " OR " TAGS_FROM(TAG_TARGET) " OR " TAGS_FROM(TAG_STOPPED)

bool facts_forget(Db *db, Error *error)
{
    return sql_script(
        db,
        "UPDATE facts SET agent = NULL, repository = NULL, targets = NULL, path = NULL,"
        " project = NULL, totals = NULL, listed = 0 WHERE position IN " ERASED_OR_TRIMMED ";"
        "DELETE FROM tags WHERE (" PRIVATE_TAGS ") AND +position IN " ERASED_OR_TRIMMED,
        error);
}

#define PLACES_OF(value)                                                                           \
    ", (SELECT group_concat(places || ' ' || v || char(30), '') FROM (SELECT " value " AS v,"      \
    " group_concat(char(64 + (position - ?1) / 64, 64 + position % 64), '') AS places"             \
    " FROM f GROUP BY v ORDER BY v DESC))"
#define QUARTER "strftime('%Y-%m-%dT%H:%M:%SZ', strftime('%s', at) / 900 * 900, 'unixepoch')"

bool facts_sum(Db *db, int64_t end, Error *error)
{
    static const char sql[] =
        "WITH f AS (SELECT * FROM facts WHERE position >= ?1 AND position < ?2)"
        " INSERT OR REPLACE INTO sums SELECT ?1, min(at), max(at)"
        // clang-format off
        PLACES_OF(QUARTER " || ' ' || verdict") PLACES_OF("rules") PLACES_OF("targets")
        PLACES_OF("agent") PLACES_OF("repository") " FROM f";
    // clang-format on
    int64_t start;
    bool ok = sql_number(db, "SELECT ifnull(max(start) + ?, 0) FROM sums",
                         SQL_VALUES(sql_int(FACTS_BLOCK)), &start, error);
    for (; ok && start + FACTS_BLOCK <= end; start += FACTS_BLOCK)
        ok = sql_run(db, sql, SQL_VALUES(sql_int(start), sql_int(start + FACTS_BLOCK)), error);
    return ok;
}
