#include "db/decision_text.h"

#include "db/release.h"
#include "engine/base/text.h"

const char *decision_text(Arena *arena, const Decision *decision)
{
    if (decision->state == DECISION_NONE)
        return NULL;
    return arena_printf(arena, "%s by %s at %s%s%s", decision_state_name(decision->state),
                        decision->by, decision->at, decision->note ? ": " : "",
                        decision->note ? decision->note : "");
}

const char *decision_text_key(Arena *arena, const Record *record)
{
    return arena_printf(arena, "%s %d\n%s\n%s", record->receipt.id, record->current.state,
                        text_or_empty(decision_text(arena, &record->decision)),
                        text_or_empty(decision_text(arena, &record->earlier)));
}

const char *decision_text_condition(Arena *arena, const Record *record)
{
    const Refusal *refusal = release_refusal(record);
    return arena_printf(arena, "Only if " RELEASE_CONDITION ". %s%s.",
                        refusal ? "Not met: " : "Met", refusal ? refusal->reason : "");
}

const char *decision_text_release(Arena *arena, const Record *record)
{
    const Release *last = &record->released;
    return last->at ? arena_printf(arena, "to %s by %s at %s", last->path, last->by, last->at)
                    : NULL;
}
