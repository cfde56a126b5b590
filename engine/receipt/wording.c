#include "engine/receipt/wording.h"

#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"

#include <inttypes.h>
#include <string.h>

enum { CODE_LENGTH = 160, TITLE_LENGTH = 60, MOST_NAMED = 12, SHORT_ID = 8 };

const char *wording_source(Arena *arena, Bytes source)
{
    AUTO_ERROR Error error = {0};
    Source decoded;
    return text_valid(arena,
                      intake_decode(arena, source, &decoded, &error) ? decoded.text : source);
}

/* The line that starts here, without its indentation and cut to `most` characters. */
static const char *line_at(Arena *arena, const char *line, size_t most)
{
    line += strspn(line, " \t\f");
    size_t size = strcspn(line, "\n"), kept = 0;
    for (int32_t codepoint; kept < size && most > 0; most--)
        kept += text_next((Bytes){line + kept, size - kept}, &codepoint);
    return arena_printf(arena, "%.*s%s", (int)kept, line, kept < size ? "..." : "");
}

static const char *next_line(const char *line)
{
    const char *end = strchr(line, '\n');
    return end ? end + 1 : NULL;
}

/* Findings come by file and line, so this seldom starts over. */
typedef struct {
    const char *file, *text, *line;
    int number;
} LineFinder;

static const char *code_of(Arena *arena, const Receipt *receipt, const Finding *finding,
                           LineFinder *finder)
{
    if (finding->code)
        return finding->code;
    if (!finder->text || !text_equal(finder->file, finding->file)) {
        Bytes source = finding->file ? bytes_of("") : receipt->source;
        const InputFile *file = inputs_find(&receipt->inputs, finding->file);
        if (file)
            source = file->content;
        *finder = (LineFinder){.file = finding->file, .text = wording_source(arena, source)};
    }
    if (!finder->line || finder->number > finding->line) {
        finder->line = finder->text;
        finder->number = 1;
    }
    for (; finder->line && finder->number < finding->line; finder->number++)
        finder->line = next_line(finder->line);
    const char *code = finder->line ? line_at(arena, finder->line, CODE_LENGTH) : "";
    return *code ? code : NULL;
}

void wording_quote_lines(Arena *arena, Receipt *receipt)
{
    LineFinder finder = {0};
    VEC_EACH (finding, &receipt->findings)
        if (finding->line)
            finding->code = code_of(arena, receipt, finding, &finder);
}

static const char *place_of(Arena *arena, const Finding *finding)
{
    if (!finding->line)
        return NULL;
    return finding->file ? arena_printf(arena, "%s line %d", finding->file, finding->line)
                         : arena_printf(arena, "line %d", finding->line);
}

/* Whether the cage saw what the scan foresaw. It may have learnt the part that the scan could not.
 */
static bool confirms(const Finding *cage, const Finding *scan)
{
    if (cage->source != SEEN_BY_CAGE || scan->source != SEEN_BY_SCAN || cage->rule != scan->rule ||
        cage->action != scan->action || !text_equal(cage->file, scan->file))
        return false;
    if (text_equal(cage->target, scan->target))
        return cage->line == scan->line || !cage->line;
    return cage->line == scan->line && (!scan->target || strstr(scan->target, FINDING_UNKNOWN));
}

WordedFindings wording_findings(Arena *arena, const Receipt *receipt)
{
    WordedFindings worded = {0};
    LineFinder finder = {0};
    VEC_EACH (finding, &receipt->findings) {
        if (finding->action == ACTION_NOTE)
            continue;
        WordedFinding *twin = NULL;
        VEC_EACH (earlier, &worded)
            if (!twin && confirms(finding, earlier->finding))
                twin = earlier;
        if (twin) {
            twin->seen_by = "scan and cage";
            if (!text_equal(finding->target, twin->finding->target))
                twin->finding = finding;
            continue;
        }
        VEC_PUSH(arena, &worded,
                 (WordedFinding){finding, finding_source_name(finding->source),
                                 place_of(arena, finding),
                                 finding->line ? code_of(arena, receipt, finding, &finder) : NULL});
    }
    return worded;
}

const char *wording_counts(Arena *arena, const WordedFindings *findings)
{
    size_t blocks = 0;
    VEC_EACH (each, findings)
        blocks += each->finding->action == ACTION_BLOCK;
    return arena_printf(arena, "%s, %s", text_counted(arena, blocks, "block", "blocks"),
                        text_counted(arena, findings->len - blocks, "hold", "holds"));
}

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

const char *wording_outcome(Arena *arena, const Receipt *receipt)
{
    const Run *run = receipt->run;
    if (receipt->kind == RECEIPT_SCAN)
        return "scanned only: none of it ran";
    if (receipt->change_only)
        return "scanned for what is new in a commit: none of it ran";
    if (!run)
        return receipt->verdict == VERDICT_BLOCKED
                   ? "not dispatched: the scan blocked it, so none of it ran"
                   : "not dispatched: none of it ran";
    const char *time = arena_printf(arena, "%" PRId64 " ms", run->ms);
    if (run->exit == 0 && !run->ended_by_cage)
        return arena_printf(arena, "ran to its end in the cage: exit 0, %s", time);

    const Finding *stop = stopped_at(receipt);
    if (stop && is_only_stop(receipt, stop)) {
        const char *place = place_of(arena, stop);
        return arena_printf(arena, "stopped by the cage%s%s (%s) after %s", place ? " at " : "",
                            place ? place : "", rule_get(stop->rule)->id, time);
    }
    if (stop || run->ended_by_cage)
        return arena_printf(arena, "stopped by the cage after %s", time);
    if (run->exit < 0)
        return arena_printf(arena, "ended in the cage by signal %d (%s) after %s", -run->exit,
                            strsignal(-run->exit), time);
    return arena_printf(arena, "ran in the cage and failed: exit %d, %s", run->exit, time);
}

static void add_sentence(Arena *arena, Strings *sentences, const char *start, Strings items)
{
    if (items.len)
        VEC_PUSH(arena, sentences,
                 arena_printf(arena, "%s: %s.", start, text_some_of(arena, items, MOST_NAMED)));
}

static const char *note_of(Arena *arena, const Finding *finding)
{
    const char *place = place_of(arena, finding);
    const char *what =
        finding->target && !text_equal(finding->target, FINDING_UNKNOWN) ? finding->target : NULL;
    if (place && what)
        return arena_printf(arena, "%s (%s)", place, what);
    if (place || what)
        return place ? place : what;
    return "somewhere";
}

static void add_setting(Arena *arena, Strings *sentences, const Receipt *receipt)
{
    const RunTests *tests = receipt->run ? receipt->run->tests : NULL;
    if (tests && receipt->pytest)
        VEC_PUSH(arena, sentences,
                 arena_printf(arena,
                              "Tests: %" PRIu64 " passed, %" PRIu64 " failed, %" PRIu64 " skipped.",
                              tests->passed, tests->failed, tests->skipped));
    else if (tests)
        VEC_PUSH(arena, sentences, "It has tests, and none ran. --pytest runs them.");
    if (!receipt->project_file || receipt->change_only)
        return;
    VEC_PUSH(arena, sentences,
             arena_printf(arena, "Checked as %s in the project %s.", receipt->project_file,
                          receipt->project));
    Strings scanned = {0}, others = {0};
    VEC_EACH (module, &receipt->modules.files)
        VEC_PUSH(arena, module->scanned ? &scanned : &others, module->name);
    add_sentence(arena, sentences, "Modules that it can import, scanned for what is not committed",
                 scanned);
    add_sentence(arena, sentences, "Modules that it can import, only watched in the cage", others);
}

Strings wording_coverage(Arena *arena, const Receipt *receipt)
{
    Strings sentences = {0}, functions = {0}, files = {0}, paths = {0}, notes = {0}, old = {0};
    if (receipt->run) {
        VEC_EACH (function, &receipt->run->never_called)
            VEC_PUSH(arena, &functions,
                     arena_printf(arena, "%s (line %d)", function->name, function->line));
        VEC_EACH (file, &receipt->run->files)
            VEC_PUSH(arena, &files,
                     arena_printf(arena, "%s (%s)", file->name,
                                  text_counted(arena, file->size, "byte", "bytes")));
    }
    VEC_EACH (finding, &receipt->findings) {
        if (finding->action != ACTION_NOTE || finding->rule == RULE_HARMLESS_PROBE)
            continue;
        const char *note = note_of(arena, finding);
        if (finding->rule == RULE_CALLER_PATH)
            VEC_PUSH(arena, &paths, note);
        else
            VEC_PUSH(arena, finding->existing ? &old : &notes,
                     arena_printf(arena, "%s at %s", rule_get(finding->rule)->id, note));
    }
    add_setting(arena, &sentences, receipt);
    add_sentence(arena, &sentences, "Never ran, so only scanned", functions);
    add_sentence(arena, &sentences, "Wrote, and would overwrite in a real folder", files);
    add_sentence(arena, &sentences, "Paths that only a caller will supply", paths);
    add_sentence(arena, &sentences, "There before this change, so not counted", old);
    add_sentence(arena, &sentences, "Found, and only noted under this policy", notes);
    return sentences;
}

const char *wording_probes(Arena *arena, const Receipt *receipt)
{
    size_t count = 0;
    VEC_EACH (finding, &receipt->findings)
        count += finding->rule == RULE_HARMLESS_PROBE && finding->action == ACTION_NOTE;
    if (!count)
        return NULL;
    return arena_printf(arena, "%s by libraries, refused and not counted",
                        text_counted(arena, count, "harmless probe", "harmless probes"));
}

const char *wording_cage(Arena *arena, const Receipt *receipt)
{
    const Run *run = receipt->run;
    if (!run)
        return NULL;
    return arena_printf(arena, "%s; Python %s (%s)", text_join_all(arena, &run->layers, ", "),
                        run->python_version, run->python);
}

const char *wording_short_id(Arena *arena, const char *id)
{
    return arena_printf(arena, "%.*s", SHORT_ID, id);
}

const char *wording_replay(Arena *arena, const Receipt *receipt)
{
    return arena_printf(arena, "cagecheck replay %s", receipt->id);
}

/* Imports and comments are alike in most programs, so the first other line is taken. */
const char *wording_title(Arena *arena, const Receipt *receipt)
{
    static const char *const common[] = {"import ", "from ", "#", "@", "\"\"\"\n", "'''\n"};
    if (receipt->kind == RECEIPT_COMMAND)
        return arena_printf(arena, "%s%s",
                            receipt->verdict == VERDICT_CAGED && !receipt->command->witnessed
                                ? "(no witness) "
                                : "",
                            line_at(arena, receipt->source.data, TITLE_LENGTH));
    const char *first = NULL;
    for (const char *line = wording_source(arena, receipt->source); line; line = next_line(line)) {
        line += strspn(line, " \t\f\n");
        bool telling = *line;
        for (size_t at = 0; at < ARRAY_LEN(common); at++)
            telling &= !text_starts(line, common[at]);
        if (telling)
            return line_at(arena, line, TITLE_LENGTH);
        first = first ? first : line;
    }
    return line_at(arena, text_or_empty(first), TITLE_LENGTH);
}
