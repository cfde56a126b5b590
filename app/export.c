#include "app/export.h"

#include "app/history.h"
#include "db/chain.h"
#include "engine/base/text.h"

enum { EXPORT_FORMAT = 1 };

static const char *field(Arena *arena, const StoredLink *link, int which)
{
    return link->fields[which].data ? text_valid(arena, link->fields[which]) : NULL;
}

static json_t *event_to_json(Arena *arena, const StoredLink *link)
{
    HistoryRow row = {.kind = field(arena, link, LINK_KIND),
                      .at = field(arena, link, LINK_AT),
                      .name = field(arena, link, LINK_NAME),
                      .sha256 = binding_hash(arena, text_or_empty(field(arena, link, LINK_SHA256))),
                      .origin = field(arena, link, LINK_ACTOR),
                      .state = field(arena, link, LINK_STATE),
                      .receipt = text_or_empty(link->subject_id),
                      .title = link->note.data ? text_valid(arena, link->note) : "",
                      .rules = field(arena, link, LINK_RULES)};
    json_t *json = history_event_to_json(&row);
    json_object_set_new(json, "id", json_string(field(arena, link, LINK_ID)));
    if (link->salt.data)
        json_object_set_new(json, "salt", json_string(text_valid(arena, link->salt)));
    return json;
}

static json_t *link_to_json(Arena *arena, const StoredLink *link, json_t *body)
{
    json_t *hashed = json_pack("[s?]", link->previous);
    for (int at = 0; at < LINK_FIELDS; at++)
        json_array_append_new(hashed, json_pack("s?", field(arena, link, at)));
    json_t *json =
        mem_require(json_pack("{si, sI, ss?}", "format", EXPORT_FORMAT, "position",
                              (json_int_t)link->position, "kind", field(arena, link, LINK_KIND)));
    json_object_update_new(json, mem_require(body));
    json_object_set_new(json, "hashed", hashed);
    json_object_set_new(json, "hash", json_string(link->hash));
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
    *json = link_to_json(&arena, link,
                         is_receipt ? record_to_json(&record) : event_to_json(&arena, link));
    return true;
}
