#include "app/verify.h"

#include "db/erase.h"
#include "db/store.h"
#include "db/transaction.h"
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

static bool blame_hash(Walk *walk, const StoredLink *link, Error *error)
{
    int64_t place;
    if (!chain_find_old_place(walk->db, link, &place, error))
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
    bool erased;
    if (!erase_covers_note(walk->db, link->fields[LINK_SHA256].data, link->position, &erased,
                           error))
        return false;
    if (!erased && !walk->textless)
        walk->textless = link->position;
    return true;
}

static bool check_text(Walk *walk, const StoredLink *link, Error *error)
{
    AUTO_RECORD Record record = {.position = link->position};
    if (!text_equal(link->fields[LINK_KIND].data, "receipt") ||
        store_read(walk->db, &record, error))
        return true;
    if (!record.altered)
        return false;
    error_free(error);
    /* The fault may lie further on, in the record of its erasure. */
    if (record_is_erased(&record) && !walk->textless)
        walk->textless = link->position;
    else if (!record_is_erased(&record))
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
    else if (chain_sets_note_aside(link->fields[LINK_KIND].data))
        return !link->fields[LINK_CONTENT].data || check_note(walk, link, error);
    else
        return check_text(walk, link, error);
    return true;
}

/* Whoever cut the end off may have left its texts and notes behind. */
static bool check_end(Walk *walk, const char *earlier_head, Error *error)
{
    Verification *result = walk->result;
    int64_t last;
    if (walk->textless) {
        const StoredLink *link;
        if (!chain_read_next(walk->db, walk->textless - 1, walk->arena, &link, error))
            return false;
        blame(walk, FAULT_CHANGED, link,
              "was changed: its text is gone, and no erasure is on record");
        return true;
    }
    if (!store_last_text(walk->db, &last, error))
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

/* Links never change, so the walk can let waiting writers in between two runs of them. */
enum { LINKS_AT_ONCE = 64 };

static bool walk_on(Walk *walk, const char *earlier_head, bool *more, Error *error)
{
    Verification *result = walk->result;
    for (int count = 0; count < LINKS_AT_ONCE; count++) {
        AUTO_ARENA Arena arena = {0};
        const StoredLink *link;
        if (!chain_read_next(walk->db, result->records ? result->records : INT64_MIN, &arena, &link,
                             error) ||
            (link && !check_link(walk, link, error)))
            return false;
        *more = link && !result->fault;
        if (!*more)
            return result->fault || check_end(walk, earlier_head, error);
        result->records++;
        buf_resize(&walk->head, 0);
        buf_add_text(&walk->head, link->hash);
        if (text_equal(link->hash, earlier_head))
            result->earlier = link->position;
    }
    return true;
}

bool verify_record(Db *db, const char *earlier_head, Arena *arena, Verification *result,
                   Error *error)
{
    *result = (Verification){0};
    Walk walk = {db, arena, result};
    bool ok = true;
    for (bool more = true; ok && more;)
        ok = transaction_begin(db, DB_READ, error) &&
             transaction_end(db, walk_on(&walk, earlier_head, &more, error), error);
    result->head = result->records ? arena_strdup(arena, buf_text(&walk.head)) : NULL;
    buf_free(&walk.head);
    if (!result->fault)
        result->message =
            text_counted(arena, (uint64_t)result->records, "record, as it was written",
                         "records, as they were written");
    /* Approvals are looked up through an index, which has to agree with the table. */
    return ok && (result->fault || db_check(db, error));
}

const char *verify_fault_name(FaultKind fault)
{
    static const char *const names[] = {[FAULT_CHANGED] = "changed",
                                        [FAULT_MISSING] = "missing",
                                        [FAULT_REORDERED] = "reordered",
                                        [FAULT_CUT_OFF] = "cut_off"};
    return names[fault];
}
