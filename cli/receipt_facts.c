#include "cli/receipt_facts.h"

#include "engine/base/text.h"
#include "engine/receipt/wording.h"

static const char *inputs_in_words(Arena *arena, const Inputs *inputs)
{
    Strings parts = {0};
    VEC_EACH (file, &inputs->files)
        VEC_PUSH(arena, &parts, file->name);
    if (inputs->standard_input.data)
        VEC_PUSH(arena, &parts, "standard input");
    if (inputs->args.len)
        VEC_PUSH(arena, &parts,
                 arena_printf(arena, "arguments: %s", text_join_all(arena, &inputs->args, " ")));
    return parts.len ? text_join_all(arena, &parts, ", ") : NULL;
}

static void add(Arena *arena, Facts *facts, const char *label, const char *text)
{
    if (text)
        VEC_PUSH(arena, facts, (Fact){label, text});
}

Facts receipt_facts(Arena *arena, const Receipt *receipt)
{
    Facts facts = {0};
    Strings coverage = wording_coverage(arena, receipt);
    VEC_EACH (step, &receipt->intake)
        add(arena, &facts, "Intake", *step);
    add(arena, &facts, "Inputs", inputs_in_words(arena, &receipt->inputs));
    VEC_EACH (sentence, &coverage)
        add(arena, &facts, "Scope", *sentence);
    add(arena, &facts, "Probes", wording_probes(arena, receipt));
    add(arena, &facts, "Cage", wording_cage(arena, receipt));
    add(arena, &facts, "Policy",
        arena_printf(arena, "%s (%s)%s", receipt->policy_name,
                     receipt->policy_path ? receipt->policy_path : "built in",
                     receipt->observe ? ", with --observe" : ""));
    return facts;
}

const char *receipt_facts_replay(Arena *arena, const Receipt *receipt)
{
    return arena_printf(arena, "%s%s", wording_replay(arena, receipt),
                        receipt->source_masked ? " --source FILE" : "");
}

const char *receipt_facts_warning(Arena *arena, const Record *record)
{
    const char *block = record->blocked_later ? record->blocked_later : record->blocked_earlier;
    Strings all = {0};
    if (block && record->receipt.verdict != VERDICT_BLOCKED)
        VEC_PUSH(arena, &all,
                 arena_printf(arena, "The same bytes were BLOCKED by %s check, %s.",
                              record->blocked_later ? "a later" : "an earlier", block));
    if (record->changed_module)
        VEC_PUSH(arena, &all,
                 arena_printf(arena, "The module %s has changed since this check.",
                              record->changed_module));
    else if (record->lapse)
        VEC_PUSH(arena, &all,
                 arena_printf(arena, "An approval of these bytes has lapsed: %s.", record->lapse));
    return all.len ? text_join_all(arena, &all, " ") : NULL;
}
