#include "db/attempt.h"

#include "db/chain.h"
#include "db/sql.h"
#include "db/tags.h"
#include "engine/base/text.h"

static bool append(Db *db, const Attempt *attempt, Error *error)
{
    static const char *const states[] = {"read", "listed", "written", "refused", "failed"};
    AUTO_ARENA Arena arena = {0};
    const char *reason = attempt->reason;
    Link link = {.kind = "file",
                 .actor = attempt->origin,
                 .subject = attempt->receipt,
                 .name = chain_storable(&arena, attempt->path),
                 .state = states[attempt->state],
                 .note = chain_storable(
                     &arena, arena_printf(&arena, "%s%s%s in %s", text_or_empty(reason),
                                          reason ? "; " : "", attempt->tool, attempt->root))};
    int64_t position;
    return chain_append(db, link, &position, error) &&
           tags_add_attempt(db, position, link.actor, link.name, NULL, error);
}

bool attempt_record(Db *db, const Attempt *attempt, Error *error)
{
    bool ok = sql_begin(db, DB_WRITE, error) && sql_end(db, append(db, attempt, error), error);
    /* A server keeps its connection, whose cache would grow with the record. */
    sqlite3_db_release_memory(db->sqlite);
    return ok;
}
