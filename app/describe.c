#include "app/describe.h"

#include "app/release.h"
#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "engine/receipt/branch_wording.h"

static void add_warnings(Description *description, const Record *record, RemedyTerms terms)
{
    Arena *arena = description->arena;
    const Section warning = {TOPIC_WARNING, "Warning"};
    const char *block = record->blocked_later ? record->blocked_later : record->blocked_earlier;
    if (block && record->receipt.verdict != VERDICT_BLOCKED)
        description_add(description, warning,
                        arena_printf(arena, "The same bytes were BLOCKED by %s check, %s.",
                                     record->blocked_later ? "a later" : "an earlier", block));
    const char *stale =
        record->applied.state == APPLY_DONE ? NULL : branch_wording_stale(arena, &record->receipt);
    if (stale)
        description_add(description, warning,
                        arena_printf(arena, "It cannot be merged: %s", stale));
    if (record->changed_module)
        description_add(description, warning,
                        arena_printf(arena, "The module %s has changed since this check.",
                                     record->changed_module));
    else if (record->lapse)
        description_add(description, warning,
                        arena_printf(arena, "%s: %s.",
                                     record_is_rehearsal(record)
                                         ? "Its approval does not stand"
                                         : "No approval of these bytes stands for it",
                                     approval_lapse(arena, record, terms)));
}

static void add_decision(Description *description, SectionTopic topic, const char *label,
                         const Decision *decision)
{
    description_add(description,
                    (Section){topic, label, .stress = decision_state_name(decision->state)},
                    decision_text(description->arena, decision));
}

static void add_release(Description *description, const Record *record)
{
    Arena *arena = description->arena;
    const Refusal *refusal = release_refusal(record);
    const Release *last = &record->released;
    const char *met = refusal ? "Not met" : "Met";
    description_add(description, (Section){TOPIC_DECISION, "Release", .stress = met},
                    arena_printf(arena, "Only if " RELEASE_CONDITION ". %s%s%s.", met,
                                 refusal ? ": " : "", refusal ? refusal->reason : ""));
    if (last->at)
        description_add(description, (Section){TOPIC_DECISION, "Released"},
                        arena_printf(arena, "to %s by %s at %s", last->path, last->by,
                                     clock_shown(arena, last->at)));
}

static void add_application(Description *description, const Record *record)
{
    Arena *arena = description->arena;
    const Application *last = &record->applied;
    if (last->state)
        description_add(description,
                        (Section){TOPIC_DECISION, last->state == APPLY_DONE ? "Applied" : "Undone"},
                        arena_printf(arena, "by %s at %s%s%s", last->by,
                                     clock_shown(arena, last->at), last->only.len ? ", only " : "",
                                     text_join_all(arena, &last->only, ", ")));
}

Description record_describe(Arena *arena, const Record *record, RemedyTerms terms, size_t most)
{
    Description description = description_make(arena, &record->receipt, terms, most);
    if (verdict_is_command(record->receipt.verdict))
        return description;
    add_warnings(&description, record, terms);
    add_decision(&description, TOPIC_EARLIER, "Earlier", &record->earlier);
    add_decision(&description, TOPIC_DECISION, "Decision", &record->decision);
    add_decision(&description, TOPIC_DECISION, "Queue", &record->dismissed);
    (record_is_rehearsal(record) ? add_application : add_release)(&description, record);
    return description;
}
