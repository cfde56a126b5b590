#include "db/record.h"

#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

static const char *const states[] = {"undecided", "approved", "rejected", "dismissed"};

void record_free(Record *record)
{
    receipt_free(&record->receipt);
    *record = (Record){0};
}

bool record_is_erased(const Record *record)
{
    return record->receipt.kind == RECEIPT_ERASED;
}

bool record_is_rehearsal(const Record *record)
{
    return record->receipt.kind == RECEIPT_REHEARSAL || record->was_rehearsal;
}

const char *record_binding(Arena *arena, const Record *record)
{
    const Receipt *receipt = &record->receipt;
    return record_is_rehearsal(record) ? arena_printf(arena, "%s:%s", receipt->sha256, receipt->id)
                                       : receipt->sha256;
}

const char *binding_hash(Arena *arena, const char *binding)
{
    return arena_bytes(arena, (Bytes){binding, strcspn(binding, ":")}).data;
}

const char *apply_state_name(ApplyState state)
{
    static const char *const names[] = {[APPLY_DONE] = "applied", [APPLY_UNDONE] = "undone"};
    return names[state];
}

ApplyState apply_state_of(const char *name)
{
    for (ApplyState each = APPLY_DONE; each <= APPLY_UNDONE; each++)
        if (text_equal(apply_state_name(each), name))
            return each;
    return APPLY_NONE;
}

const char *application_note(Arena *arena, const Strings *only)
{
    if (!only || !only->len)
        return NULL;
    AUTO_JSON json_t *paths = mem_require(json_array());
    VEC_EACH (path, only)
        json_array_append_new(paths, json_string(secrets_mask_text(arena, *path)));
    AUTO_FREE char *note = json_compact(paths);
    return arena_strdup(arena, note);
}

Strings application_paths(Arena *arena, const char *note)
{
    AUTO_JSON json_t *paths = json_loads(text_or_empty(note), 0, NULL);
    return json_to_strings(arena, paths);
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
