#include "engine/receipt/check_wording.h"

#include "engine/base/text.h"
#include "engine/finding/contained.h"
#include "engine/receipt/branch_wording.h"
#include "engine/receipt/wording.h"

#include <inttypes.h>

enum { MOST_NAMED = 12 };

/* What a run that did not end well ran into: the limit that ended it, or else a refused call.
 * NULL if the code failed by itself, whatever it was refused before. */
static const Finding *stopped_at(const Receipt *receipt)
{
    const RuleSet limits = RULE_BIT(RULE_TIME_LIMIT) | RULE_BIT(RULE_MEMORY_LIMIT) |
                           RULE_BIT(RULE_FILE_LIMIT) | RULE_BIT(RULE_OUTPUT_LIMIT) |
                           RULE_BIT(RULE_PROCESS_LIMIT);
    const RuleSet failures = RULE_BIT(RULE_RUN_ERROR) | RULE_BIT(RULE_MISSING_MODULE) |
                             RULE_BIT(RULE_NEEDS_INPUT) | RULE_BIT(RULE_SYNTAX_ERROR);
    const Finding *refused = NULL;
    bool failed = false;
    VEC_EACH (finding, &receipt->findings) {
        if (finding->source != SEEN_BY_CAGE || finding->action == ACTION_NOTE)
            continue;
        if (limits & RULE_BIT(finding->rule))
            return finding;
        failed |= (failures & RULE_BIT(finding->rule)) != 0;
        if (!refused && rule_get(finding->rule)->action == ACTION_BLOCK)
            refused = finding;
    }
    return failed ? NULL : refused;
}

/* Findings are not kept in the order of time, so a refusal is placed only if it has no rival. */
static bool is_only_stop(const Receipt *receipt, const Finding *stop)
{
    if (rule_get(stop->rule)->action != ACTION_BLOCK)
        return true;
    VEC_EACH (finding, &receipt->findings)
        if (finding->source == SEEN_BY_CAGE && rule_get(finding->rule)->action == ACTION_BLOCK &&
            (finding->line != stop->line || !text_equal(finding->file, stop->file)))
            return false;
    return true;
}

const char *check_wording_outcome(Arena *arena, const Receipt *receipt)
{
    const Run *run = receipt->run;
    if (receipt->kind == RECEIPT_SCAN)
        return "scanned only: none of it ran";
    if (receipt->change_only)
        return "scanned for what is new in a commit: none of it ran";
    if (receipt_branch(receipt))
        return branch_wording_outcome(arena, receipt);
    bool is_rehearsal = receipt->kind == RECEIPT_REHEARSAL;
    const char *where = is_rehearsal ? "a rehearsal" : "the cage";
    if (is_rehearsal && receipt->rehearsal->language == REHEARSED_DIFF)
        return "a diff, read against the real files: nothing ran";
    if (!run)
        return receipt->verdict == VERDICT_BLOCKED
                   ? "not dispatched: the scan blocked it, so none of it ran"
                   : "not dispatched: none of it ran";
    const char *time = arena_printf(arena, "%" PRId64 " ms", run->ms);
    if (run->exit == 0 && !run->ended_by_cage)
        return arena_printf(arena, "ran to its end in %s: exit 0, %s", where, time);

    const Finding *stop = stopped_at(receipt);
    if (stop && is_only_stop(receipt, stop)) {
        const char *place = wording_place(arena, stop);
        return arena_printf(arena, "stopped by the cage%s%s (%s) after %s", place ? " at " : "",
                            text_or_empty(place), rule_get(stop->rule)->id, time);
    }
    if (stop || run->ended_by_cage)
        return arena_printf(arena, "stopped by the cage after %s", time);
    if (run->exit < 0)
        return arena_printf(arena, "ended in %s by signal %d (%s) after %s", where, -run->exit,
                            strsignal(-run->exit), time);
    return arena_printf(arena, "ran in %s and failed: exit %d, %s", where, run->exit, time);
}

static void add_sentence(Arena *arena, Strings *sentences, const char *start, Strings items)
{
    if (items.len)
        strings_printf(arena, sentences, "%s: %s.", start, text_some_of(arena, items, MOST_NAMED));
}

static const char *note_of(Arena *arena, const Finding *finding)
{
    const char *place = wording_place(arena, finding);
    const char *what =
        finding->target && !text_equal(finding->target, FINDING_UNKNOWN) ? finding->target : NULL;
    if (place && what)
        return arena_printf(arena, "%s (%s)", place, what);
    return place ? place : what ? what : "somewhere";
}

static void add_tests_and_project(Arena *arena, Strings *sentences, const Receipt *receipt,
                                  RemedyTerms terms)
{
    const RunTests *tests = receipt->run ? receipt->run->tests : NULL;
    if (tests && receipt->pytest)
        strings_printf(arena, sentences,
                       "Tests: %" PRIu64 " passed, %" PRIu64 " failed, %" PRIu64 " skipped.",
                       tests->passed, tests->failed, tests->skipped);
    else if (tests)
        strings_printf(arena, sentences, "It has tests, and none ran. %s runs them.",
                       remedy_term(REMEDY_PYTEST, terms));
    if (!receipt->project_file || receipt->change_only)
        return;
    strings_printf(arena, sentences, "Checked as %s in the project %s.", receipt->project_file,
                   receipt->project);
    Strings scanned = {0}, others = {0};
    VEC_EACH (module, &receipt->modules.files)
        if (!module->given)
            VEC_PUSH(arena, module->scanned ? &scanned : &others, module->name);
    add_sentence(arena, sentences, "Modules that it can import, scanned for what is not committed",
                 scanned);
    add_sentence(arena, sentences, "Modules that it can import, only watched in the cage", others);
}

static void add_approvals(Arena *arena, Strings *sentences, const Receipt *receipt)
{
    VEC_EACH (finding, &receipt->findings)
        if (finding->approval)
            strings_printf(arena, sentences, "%s %s%s%s%s: %s",
                           finding_is_excused(finding) ? "Excused" : "Not excused,",
                           rule_get(finding->rule)->id, finding->target ? " " : "",
                           text_or_empty(finding->target),
                           finding->line ? arena_printf(arena, " at line %d", finding->line) : "",
                           finding->approval);
}

void check_wording_scope(Arena *arena, Strings *sentences, const Receipt *receipt,
                         RemedyTerms terms)
{
    Strings functions = {0}, files = {0}, paths = {0}, notes = {0}, old = {0};
    bool is_rehearsal = receipt->kind == RECEIPT_REHEARSAL;
    if (receipt->run) {
        VEC_EACH (function, &receipt->run->never_called)
            strings_printf(arena, &functions, "%s (line %d)", function->name, function->line);
        VEC_EACH (file, &receipt->run->files)
            strings_printf(arena, &files, "%s (%s)", file->name,
                           text_counted(arena, file->size, "byte", "bytes"));
    }
    VEC_EACH (finding, &receipt->findings) {
        if (finding->action != ACTION_NOTE || finding->rule == RULE_HARMLESS_PROBE)
            continue;
        const char *note = note_of(arena, finding);
        if (finding->rule == RULE_CALLER_PATH)
            VEC_PUSH(arena, &paths, note);
        else if (finding->rule == RULE_NEVER_RAN)
            VEC_PUSH(arena, &functions, note);
        else if (!finding->approval &&
                 (!is_rehearsal || !(RULES_OF_PATHS & RULE_BIT(finding->rule))))
            strings_printf(arena, finding->existing ? &old : &notes, "%s at %s",
                           rule_get(finding->rule)->id, note);
    }
    add_approvals(arena, sentences, receipt);
    add_tests_and_project(arena, sentences, receipt, terms);
    add_sentence(arena, sentences, "Never ran, so only scanned", functions);
    add_sentence(arena, sentences, "Wrote, and would overwrite in a real folder", files);
    add_sentence(arena, sentences, "Paths that only a caller will supply", paths);
    add_sentence(arena, sentences, "There before this change, so not counted", old);
    add_sentence(arena, sentences,
                 is_rehearsal ? "Only noted, since a rehearsal contains it"
                              : "Found, and only noted under this policy",
                 notes);
}

const char *check_wording_probes(Arena *arena, const Receipt *receipt)
{
    size_t count = 0;
    VEC_EACH (finding, &receipt->findings)
        count += finding->rule == RULE_HARMLESS_PROBE && finding->action == ACTION_NOTE;
    if (!count)
        return NULL;
    return arena_printf(arena, "%s by libraries, refused and not counted",
                        text_counted(arena, count, "harmless probe", "harmless probes"));
}

const char *check_wording_inputs(Arena *arena, const Inputs *inputs)
{
    Strings parts = {0};
    VEC_EACH (file, &inputs->files)
        VEC_PUSH(arena, &parts, file->name);
    if (inputs->standard_input.data)
        VEC_PUSH(arena, &parts, "standard input");
    if (inputs->args.len)
        strings_printf(arena, &parts, "arguments: %s", text_join_all(arena, &inputs->args, " "));
    return parts.len ? text_join_all(arena, &parts, ", ") : NULL;
}
