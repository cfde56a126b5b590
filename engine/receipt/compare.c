#include "engine/receipt/compare.h"

#include "engine/base/pattern.h"
#include "engine/base/text.h"

static bool holds_finding(const FindingList *list, const Finding *wanted)
{
    VEC_EACH (each, list)
        if (each->rule == wanted->rule && each->action == wanted->action &&
            each->source == wanted->source && each->line == wanted->line &&
            text_equal(each->file, wanted->file) && text_equal(each->target, wanted->target))
            return true;
    return false;
}

static const char *in_words(Arena *arena, const Finding *finding)
{
    const char *line = finding->line ? arena_printf(arena, " at line %d", finding->line) : "";
    return arena_printf(arena, "%s %s%s%s%s, seen by %s%s%s", action_name(finding->action),
                        rule_get(finding->rule)->id, line, finding->file ? " of " : "",
                        text_or_empty(finding->file), finding_source_name(finding->source),
                        finding->target ? ": " : "", text_or_empty(finding->target));
}

static Strings only_in(Arena *arena, const Receipt *one, const Receipt *other)
{
    Strings only = {0};
    VEC_EACH (finding, &one->findings)
        if (finding->rule != RULE_HARMLESS_PROBE && !holds_finding(&other->findings, finding))
            VEC_PUSH(arena, &only, in_words(arena, finding));
    return only;
}

static void note_change(Arena *arena, Strings *changes, const char *what, const char *was,
                        const char *is)
{
    if (!text_equal(was, is))
        strings_printf(arena, changes, "%s: was %s, now %s", what, was, is);
}

static const char *interpreter(Arena *arena, const Run *run)
{
    return arena_printf(arena, "Python %s (%s)", run->python_version, run->python);
}

/* When a file was touched differs from run to run. */
static const char *without_times(Arena *arena, const char *text)
{
    static Pattern times = {"^(.*)time [0-9-]+ [0-9:]+(?: -> [0-9-]+ [0-9:]+)?(.*)$"};
    PatternMatch match;
    return pattern_take(&times, &(Bytes){text, strlen(text)}, &match)
               ? text_join(arena, match.group[1], ' ', match.group[2])
               : text;
}

/* As far as the receipt shows them. */
static const char *changes_in_words(Arena *arena, const Receipt *receipt)
{
    if (receipt->kind != RECEIPT_REHEARSAL)
        return NULL;
    Strings words = {0};
    VEC_EACH (change, &receipt->rehearsal->changes)
        strings_add_words(
            arena, &words,
            (const char *[]){change_kind_name(change->kind), change->path, change->from, NULL});
    VEC_EACH (row, &receipt->rehearsal->summary) {
        strings_add_words(
            arena, &words,
            (const char *[]){row->verb, without_times(arena, row->text), row->excerpt, NULL});
        VEC_EACH (detail, &row->details)
            VEC_PUSH(arena, &words, without_times(arena, *detail));
    }
    return text_join_all(arena, &words, "\n");
}

Comparison receipt_compare(Arena *arena, const Receipt *first, const Receipt *second)
{
    Comparison result = {.lost = only_in(arena, first, second),
                         .gained = only_in(arena, second, first)};
    result.same = first->verdict == second->verdict && !result.lost.len && !result.gained.len;
    const char *verdict = verdict_name(first->verdict);
    if (first->verdict == second->verdict)
        result.summary = arena_printf(arena, "%s is %s again, with %s findings", first->id, verdict,
                                      result.same ? "the same" : "other");
    else
        result.summary = arena_printf(arena, "%s was %s, and is now %s", first->id, verdict,
                                      verdict_name(second->verdict));
    if (!text_equal(changes_in_words(arena, first), changes_in_words(arena, second))) {
        result.same = false;
        result.summary = arena_printf(
            arena, "%s, and it makes other changes to the files as they are now", result.summary);
    }

    Strings *changes = &result.changes;
    note_change(arena, changes, "CageCheck", first->version, second->version);
    if (first->inputs_masked)
        VEC_PUSH(arena, changes, "inputs: the secrets in them are masked now");
    VEC_EACH (was, &first->modules.files)
        VEC_EACH (is, &second->modules.files)
            if (was->sha256 && !was->given && !is->given && text_equal(was->name, is->name) &&
                !text_equal(was->sha256, is->sha256))
                strings_printf(arena, changes, "module: %s was rewritten", is->name);
    if (first->project && !result.same)
        VEC_PUSH(arena, changes, "project: it was read as it is now, which may not be as it was");
    if (first->kind == RECEIPT_REHEARSAL && second->kind == RECEIPT_REHEARSAL)
        note_change(arena, changes, "changes", first->rehearsal->totals, second->rehearsal->totals);
    if (first->kind == RECEIPT_REHEARSAL && first->rehearsal->grants.len)
        VEC_PUSH(arena, changes, "grants: a replay has none; give them to `cagecheck try` again");
    const Run *was = first->run, *is = second->run;
    if (!was || !is)
        return result;
    note_change(arena, changes, "interpreter", interpreter(arena, was), interpreter(arena, is));
    note_change(arena, changes, "layers", text_join_all(arena, &was->layers, " + "),
                text_join_all(arena, &is->layers, " + "));
    note_change(arena, changes, "Landlock ABI", arena_printf(arena, "%d", was->landlock_abi),
                arena_printf(arena, "%d", is->landlock_abi));
    if (!text_equal(was->out, is->out) || !text_equal(was->err, is->err))
        VEC_PUSH(arena, changes, "output: it printed something else this time");
    return result;
}
