#include "app/export.h"

#include "app/history.h"
#include "db/chain.h"
#include "engine/base/text.h"

enum { EXPORT_FORMAT = 1 };

static const char *valid(Arena *arena, Bytes bytes)
{
    return bytes.data ? text_valid(arena, bytes) : NULL;
}

static json_t *event_to_json(Arena *arena, const StoredLink *link, const char *const *fields)
{
    HistoryRow row = {.kind = fields[LINK_KIND],
                      .at = fields[LINK_AT],
                      .name = fields[LINK_NAME],
                      .sha256 = binding_hash(arena, text_or_empty(fields[LINK_SHA256])),
                      .origin = fields[LINK_ACTOR],
                      .state = fields[LINK_STATE],
                      .receipt = text_or_empty(link->subject_id),
                      .title = text_or_empty(valid(arena, link->note)),
                      .rules = fields[LINK_RULES]};
    json_t *json = history_event_to_json(&row);
    json_object_update_new(
        json, json_pack("{ss*, ss*}", "id", fields[LINK_ID], "salt", valid(arena, link->salt)));
    return json;
}

bool export_next(Db *db, int64_t *position, json_t **json, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const StoredLink *link;
    *json = NULL;
    if (!chain_read_next(db, *position, &arena, &link, error))
        return false;
    if (!link)
        return true;
    *position = link->position;
    AUTO_RECORD Record record = {.position = link->position};
    bool is_receipt = text_equal(link->fields[LINK_KIND].data, "receipt");
    if (is_receipt && !approval_read(db, &record, error))
        return false;
    const char *fields[LINK_FIELDS];
    json_t *hashed = json_pack("[s?]", link->previous);
    for (int at = 0; at < LINK_FIELDS; at++) {
        fields[at] = valid(&arena, link->fields[at]);
        json_array_append_new(hashed, json_pack("s?", fields[at]));
    }
    *json = mem_require(json_pack("{si, sI, ss?}", "format", EXPORT_FORMAT, "position",
                                  (json_int_t)link->position, "kind", fields[LINK_KIND]));
    json_object_update_new(*json, mem_require(is_receipt ? record_to_json(&record)
                                                         : event_to_json(&arena, link, fields)));
    json_object_update_new(*json, json_pack("{so, ss}", "hashed", hashed, "hash", link->hash));
    return true;
}
