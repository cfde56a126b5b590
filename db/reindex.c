#include "db/reindex.h"

#include "db/facts.h"
#include "db/search.h"
#include "db/sql.h"
#include "db/store.h"
#include "db/tags.h"
#include "engine/base/text.h"
#include "engine/receipt/whereabouts.h"

/* A receipt that cannot be read is still counted, and says why when it is opened. */
static bool index_receipt(Db *db, int64_t position, const Link *link, Error *error)
{
    AUTO_ERROR Error unread = {0};
    AUTO_RECORD Record record = {.position = position};
    if (!store_read(db, &record, &unread))
        record_free(&record);
    else if (!record.receipt.repository && !record_is_erased(&record))
        whereabouts_find(&record.receipt);
    return facts_of_receipt(db, position, link, &record.receipt, error);
}

static bool index_link(Db *db, const Query *query, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Link link = {0};
    int column = sql_columns(
        query, &arena,
        SQL_TEXTS(&link.kind, &link.actor, &link.name, &link.sha256, &link.state, &link.note));
    int64_t position = sql_column_int(query, column);
    link.subject = sql_column_int(query, column + 1);
    if (text_equal(link.kind, "receipt"))
        return index_receipt(db, position, &link, error) && tags_decide(db, position, &link, error);
    if (text_equal(link.kind, "decision"))
        return tags_decide(db, position, &link, error);
    return !text_is_among(link.kind, "file agent") ||
           facts_of_event(db, position, &link, NULL, error);
}

#define LINKS "SELECT kind, actor, name, sha256, state, note, position, subject FROM chain"

/* What follows from all the rows together is made anew. */
static bool index_links(Db *db, const char *sql, Error *error)
{
    Query query = sql_query(db, sql, NULL);
    bool ok = true;
    while (ok && sql_next(&query))
        ok = index_link(db, &query, error);
    int64_t head;
    return sql_finish(&query, error) && ok && search_rebuild(db, error) &&
           sql_number(db, "SELECT max(position) FROM chain", NULL, &head, error) &&
           sql_script(db, "DELETE FROM sums", error) && facts_sum(db, head, error);
}

bool reindex_format_1(Db *db, Error *error)
{
    return index_links(db, LINKS " ORDER BY position", error);
}

bool reindex_erased(Db *db, Error *error)
{
    return facts_forget(db, error) &&
           index_links(
               db, LINKS " WHERE position IN (SELECT subject FROM chain WHERE state = 'trimmed')",
               error);
}
