#include "db/record.h"

#include "db/release.h"
#include "db/sql.h"
#include "db/store.h"
#include "engine/base/text.h"
#include "engine/receipt/wording.h"

#include <string.h>
#include <strings.h>

static const char *const states[] = {"undecided", "approved", "rejected"};

static bool find_position(Db *db, const char *prefix, int64_t *position, Error *error)
{
    if (!text_is_made_of(prefix, "0123456789abcdefABCDEF"))
        return error_set(error, "'%s' is not a receipt's id; `cagecheck log` lists them", prefix);
    /* Ids are hexadecimal, so all that have this prefix sort before prefix + "g". */
    Query query = sql_query(db,
                            "SELECT position FROM chain WHERE id >= lower(?1)"
                            " AND id < lower(?1) || 'g' AND kind = 'receipt' LIMIT 2",
                            SQL_VALUES(sql_text(prefix)));
    int matches = 0;
    for (; sql_next(&query); matches++)
        *position = sql_column_int(&query, 0);
    if (!sql_finish(&query, error))
        return false;
    if (matches == 0)
        return error_set(error, "no receipt's id starts with %s; `cagecheck log` lists them",
                         prefix);
    return matches == 1 ||
           error_set(error, "more than one receipt's id starts with %s; give more of it", prefix);
}

bool record_load(Db *db, const char *id, Record *record, Error *error)
{
    Record loaded = {0};
    if (!sql_begin(db, DB_READ, error))
        return false;
    bool ok = find_position(db, id, &loaded.position, error) && store_read(db, &loaded, error);
    if (!sql_end(db, ok, error)) {
        record_free(&loaded);
        return false;
    }
    *record = loaded;
    return true;
}

bool record_catch_up(Db *db, Record *record, Error *error)
{
    int64_t has_erasure;
    /* Most have none, and the others are rare enough to be read again each time. */
    if (!sql_number(db,
                    "SELECT 1 FROM chain WHERE sha256 = ? AND state IN ('erased', 'trimmed')"
                    " AND subject = ?",
                    SQL_VALUES(sql_text(record->receipt.sha256), sql_int(record->position)),
                    &has_erasure, error))
        return false;
    if (!has_erasure || record->erased)
        return store_read_decisions(db, record, error);
    Record erased;
    if (!record_load(db, record->receipt.id, &erased, error))
        return false;
    record_free(record);
    *record = erased;
    return true;
}

void record_free(Record *record)
{
    receipt_free(&record->receipt);
    *record = (Record){0};
}

json_t *decision_to_json(const Decision *decision)
{
    if (decision->state == DECISION_NONE)
        return json_null();
    return json_pack("{ss, ss, ss, ss?, ss?}", "state", states[decision->state], "by", decision->by,
                     "at", decision->at, "note", decision->note, "receipt", decision->receipt);
}

static json_t *release_to_json(const Record *record)
{
    const Refusal *refusal = release_refusal(record);
    const Release *last = &record->released;
    return json_pack(
        "{ss, sb, ss?, so}", "condition", RELEASE_CONDITION, "met", !refusal, "reason",
        refusal ? refusal->reason : NULL, "last",
        last->at ? json_pack("{ss, ss, ss?}", "by", last->by, "at", last->at, "path", last->path)
                 : json_null());
}

json_t *record_to_json(const Record *record)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    json_t *json = receipt_to_json(receipt);
    const char *source = record->erased ? NULL : wording_source(&arena, receipt->source);
    const char *replay =
        verdict_is_command(receipt->verdict) ? NULL : wording_replay(&arena, receipt);
    json_object_update_new(
        json, mem_require(json_pack("{ss?, sb, sb, ss?, so, so, so}", "source", source, "erased",
                                    record->erased, "trimmed", record->trimmed, "replay", replay,
                                    "release", release_to_json(record), "earlier_decision",
                                    decision_to_json(&record->earlier), "decision",
                                    decision_to_json(&record->decision))));
    return json;
}

const char *decision_state_name(DecisionState state)
{
    return states[state];
}

bool decision_state_find(const char *name, DecisionState *state)
{
    for (DecisionState each = 0; each < ARRAY_LEN(states); each++) {
        if (strcasecmp(states[each], name) == 0) {
            *state = each;
            return true;
        }
    }
    return false;
}
