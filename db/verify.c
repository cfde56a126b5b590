#include "db/verify.h"

#include "db/chain.h"
#include "db/sql.h"
#include "db/store.h"
#include "engine/base/text.h"

#include <inttypes.h>

typedef struct {
    Db *db;
    Arena *arena;
    Verification *result;
    Buf head;
    int64_t textless; /* the first link whose text is gone with no erasure on record */
} Walk;

static void blame(Walk *walk, FaultKind fault, const StoredLink *link, const char *what)
{
    Verification *result = walk->result;
    result->fault = fault;
    result->position = link->position;
    result->id = text_valid(walk->arena, link->fields[LINK_ID]);
    result->message =
        arena_printf(walk->arena, "record %" PRId64 " (%s %s) %s", link->position,
                     text_valid(walk->arena, link->fields[LINK_KIND]), result->id, what);
}

static void miss(Walk *walk, int64_t last)
{
    Verification *result = walk->result;
    result->fault = FAULT_MISSING;
    result->position = result->records + 1;
    result->message =
        last > result->position
            ? arena_printf(walk->arena, "records %" PRId64 " to %" PRId64 " are missing",
                           result->position, last)
            : arena_printf(walk->arena, "record %" PRId64 " is missing", result->position);
}

/* The position at which this link's hash would be right, or 0. Its old predecessor stands where it
 * did, or has changed places with it or with its neighbour. */
static bool find_old_place(Walk *walk, const StoredLink *link, int64_t *place, Error *error)
{
    Query query = sql_query(walk->db, "SELECT position, hash FROM chain", NULL);
    for (*place = 0; !*place && sql_next(&query);) {
        AUTO_ARENA Arena arena = {0};
        int64_t other = sql_column_int(&query, 0);
        const int64_t places[] = {other + 1, other, link->position + 1};
        for (size_t at = 0; at < ARRAY_LEN(places); at++)
            if (chain_follows(link, places[at], sql_column_bytes(&query, 1, &arena)))
                *place = places[at];
    }
    return sql_finish(&query, error);
}

static bool blame_hash(Walk *walk, const StoredLink *link, Error *error)
{
    int64_t place;
    if (!find_old_place(walk, link, &place, error))
        return false;
    if (place && place != link->position)
        blame(
            walk, FAULT_REORDERED, link,
            arena_printf(walk->arena, "is out of order: it was written as record %" PRId64, place));
    else
        blame(walk, FAULT_CHANGED, link,
              link->position == 1 ? "was changed"
                                  : "was changed, or the one before it was replaced");
    return true;
}

static bool check_note(Walk *walk, const StoredLink *link, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    if (link->note.data) {
        if (!text_equal(link->fields[LINK_CONTENT].data,
                        chain_note_digest(&arena, link->salt, link->note)))
            blame(walk, FAULT_CHANGED, link, "was changed: its note is not what was recorded");
        return true;
    }
    int64_t erased;
    if (!sql_number(walk->db,
                    "SELECT 1 FROM chain WHERE sha256 = ? AND state = 'erased' AND position > ?",
                    SQL_VALUES(sql_text(link->fields[LINK_SHA256].data), sql_int(link->position)),
                    &erased, error))
        return false;
    if (!erased && !walk->textless)
        walk->textless = link->position;
    return true;
}

static bool check_text(Walk *walk, const StoredLink *link, Error *error)
{
    AUTO_RECORD Record record = {.position = link->position};
    if (!text_equal(link->fields[LINK_KIND].data, "receipt") ||
        store_read_text(walk->db, &record, error))
        return true;
    if (!record.altered)
        return false;
    error_free(error);
    /* The fault may lie further on, in the record of its erasure. */
    if (record.erased && !walk->textless)
        walk->textless = link->position;
    else if (!record.erased)
        blame(walk, FAULT_CHANGED, link,
              "was changed: its source, inputs, output or findings are not what was recorded");
    return true;
}

static bool check_link(Walk *walk, const StoredLink *link, Error *error)
{
    Bytes previous = walk->result->records ? buf_bytes(&walk->head) : (Bytes){0};
    if (link->position > walk->result->records + 1)
        miss(walk, link->position - 1);
    else if (link->position <= walk->result->records ||
             !chain_follows(link, link->position, previous))
        return blame_hash(walk, link, error);
    else if (link->mistyped)
        blame(walk, FAULT_CHANGED, link, "was changed: a column has another type");
    else if (text_equal(link->fields[LINK_KIND].data, "decision"))
        return !link->fields[LINK_CONTENT].data || check_note(walk, link, error);
    else
        return check_text(walk, link, error);
    return true;
}

/* Links never change, so the walk can let waiting writers in between two of them. */
static bool give_way(Db *db, int64_t records, Error *error)
{
    enum { LINKS_AT_ONCE = 64 };
    return records % LINKS_AT_ONCE || sql_read_anew(db, error);
}

static bool walk_chain(Walk *walk, const char *earlier_head, Error *error)
{
    Verification *result = walk->result;
    for (int64_t after = INT64_MIN;; after = result->records) {
        AUTO_ARENA Arena arena = {0};
        const StoredLink *link;
        if (!give_way(walk->db, result->records, error) ||
            !chain_read_next(walk->db, after, &arena, &link, error) ||
            (link && !check_link(walk, link, error)))
            return false;
        if (!link || result->fault)
            return true;
        result->records++;
        buf_resize(&walk->head, 0);
        buf_add_text(&walk->head, link->hash);
        if (text_equal(link->hash, earlier_head))
            result->earlier = link->position;
    }
}

static bool blame_textless(Walk *walk, Error *error)
{
    const StoredLink *link;
    if (!chain_read_next(walk->db, walk->textless - 1, walk->arena, &link, error))
        return false;
    blame(walk, FAULT_CHANGED, link, "was changed: its text is gone, and no erasure is on record");
    return true;
}

/* Whoever cut the end off may have left its texts and notes behind. */
static bool check_end(Walk *walk, const char *earlier_head, Error *error)
{
    Verification *result = walk->result;
    int64_t last;
    if (walk->textless)
        return blame_textless(walk, error);
    if (!sql_number(walk->db,
                    "SELECT max(ifnull((SELECT max(position) FROM texts), 0),"
                    " ifnull((SELECT max(position) FROM notes), 0))",
                    NULL, &last, error))
        return false;
    if (last > result->records) {
        miss(walk, last);
    } else if (earlier_head && !result->earlier) {
        result->fault = FAULT_CUT_OFF;
        result->position = result->records + 1;
        result->message = arena_printf(walk->arena,
                                       "the earlier head is not among its %" PRId64
                                       " records: the end was cut off, the "
                                       "chain was rewritten, or this is another database",
                                       result->records);
    }
    return true;
}

/* Approvals are looked up through an index, which has to agree with the table. */
static bool check_file(Walk *walk, Error *error)
{
    Query query = sql_query(walk->db, "PRAGMA integrity_check(1)", NULL);
    const char *answer = sql_next(&query) ? sql_column_text(&query, 0, walk->arena) : "no answer";
    return sql_finish(&query, error) &&
           (text_equal(answer, "ok") || sql_damaged(walk->db, answer, error));
}

bool verify_record(Db *db, const char *earlier_head, Arena *arena, Verification *result,
                   Error *error)
{
    if (!sql_begin(db, DB_READ, error))
        return false;
    *result = (Verification){0};
    Walk walk = {db, arena, result};
    bool ok = walk_chain(&walk, earlier_head, error) &&
              (result->fault || check_end(&walk, earlier_head, error)) &&
              (result->fault || check_file(&walk, error));
    result->head = result->records ? arena_strdup(arena, buf_text(&walk.head)) : NULL;
    buf_free(&walk.head);
    if (!result->fault)
        result->message =
            text_counted(arena, (uint64_t)result->records, "record, as it was written",
                         "records, as they were written");
    return sql_end(db, ok, error);
}

const char *verify_fault_name(FaultKind fault)
{
    static const char *const names[] = {[FAULT_CHANGED] = "changed",
                                        [FAULT_MISSING] = "missing",
                                        [FAULT_REORDERED] = "reordered",
                                        [FAULT_CUT_OFF] = "cut_off"};
    return names[fault];
}
