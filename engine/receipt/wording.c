#include "engine/receipt/wording.h"

#include "engine/base/text.h"
#include "engine/finding/contained.h"
#include "engine/finding/needed.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/intake.h"

enum { CODE_LENGTH = 160, TITLE_LENGTH = 60, SHORT_ID = 8 };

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

const char *wording_place(Arena *arena, const Finding *finding)
{
    if (!finding->line)
        return NULL;
    return finding->file ? arena_printf(arena, "%s line %d", finding->file, finding->line)
                         : arena_printf(arena, "line %d", finding->line);
}

/* Whether the cage saw what the scan foresaw. It may have learnt what the scan could not. */
static bool confirms(const Finding *cage, const Finding *scan)
{
    if (cage->source != SEEN_BY_CAGE || scan->source != SEEN_BY_SCAN || cage->rule != scan->rule ||
        cage->action != scan->action || !text_equal(cage->file, scan->file))
        return false;
    if (text_equal(cage->target, scan->target))
        return cage->line == scan->line || !cage->line;
    return cage->line == scan->line && (!scan->target || strstr(scan->target, FINDING_UNKNOWN));
}

static const char *instead_in_rehearsal(Arena *arena, const Receipt *receipt,
                                        const WordedFinding *worded, RemedyTerms terms)
{
    const Finding *finding = worded->finding;
    Grant grant;
    if (needed_for(arena, finding, receipt->rehearsal->start, receipt->source, &grant))
        VEC_EACH (needed, &receipt->rehearsal->needed)
            if (text_equal(needed->value, grant.value))
                return arena_printf(arena,
                                    "If it is meant to, a person can grant that for one run: %s",
                                    grant_spell(arena, needed));
    if ((RULES_OF_PATHS & RULE_BIT(finding->rule)) && strchr(text_or_empty(finding->target), '/'))
        return arena_printf(arena, "If it is meant to work there, name that folder %s.",
                            remedy_term(REMEDY_FOLDER, terms));
    return text_replace(arena, bytes_of(worded->instead), bytes_of("[limits]"), "[rehearsal]").data;
}

/* The rules' own alternatives are worded for Python. */
const char *wording_alternative(Arena *arena, const Receipt *receipt, const Finding *finding,
                                RemedyTerms terms)
{
    static const char *const alternatives[RULE_COUNT] = {
        [RULE_SECRET_PATH_READ] =
            "Leave that file out. An example file or the user can name its settings.",
        [RULE_SECRET_ENV_READ] =
            "Let the program that needs it read it. [ -n \"$NAME\" ] tells whether it is set.",
        [RULE_NETWORK_CONNECT] =
            "Keep the result in a file here, and leave sending it to the user.",
        [RULE_DESTRUCTIVE_CALL] =
            "Change only the project or a folder from mktemp -d. Leave the rest to the user.",
        [RULE_OUTSIDE_READ] = "Use a path in the project.",
        [RULE_OUTSIDE_WRITE] = "Use a path in the project, or one from mktemp.",
        [RULE_DYNAMIC_CODE] = "Save the code in a file, read it, and run it as a step of its own.",
        [RULE_HARDCODED_SECRET] =
            "Let the program read it from a variable. If it is real, revoke it.",
    };
    const Language *language =
        finding->file ? language_of_name(finding->file)
                      : codefile_language(text_or_empty(receipt->name), receipt->source);
    return language == &language_shell && alternatives[finding->rule]
               ? alternatives[finding->rule]
               : rule_alternative(arena, rule_get(finding->rule), terms);
}

/* A receipt of an earlier release holds lines for secrets too. */
static void advise_on_policy(WordedFinding *worded)
{
    const Finding *finding = worded->finding;
    if (finding->action != ACTION_BLOCK)
        return;
    if (policy_reaches_secret(finding->rule, finding->target, &(Strings){0}))
        worded->no_policy_line = "No policy line is offered for a secret.";
    else if (finding->policy_line)
        worded->policy_line = finding->policy_line;
    else
        worded->no_policy_line = "No policy line turns this block into a hold.";
}

static void say_each_once(WordedFindings *findings)
{
    AUTO_ARENA Arena arena = {0};
    Map said = {0};
    VEC_EACH (each, findings) {
        const char **advice[] = {&each->instead, &each->policy_line, &each->no_policy_line};
        for (size_t at = 0; at < ARRAY_LEN(advice); at++) {
            void **seen = *advice[at] ? map_put(&arena, &said, bytes_of(*advice[at])) : NULL;
            if (seen && !*seen)
                *seen = each;
            else if (advice[at] == &each->instead)
                each->repeats = true;
            else
                *advice[at] = NULL;
        }
    }
}

WordedFindings wording_findings(Arena *arena, const Receipt *receipt, RemedyTerms terms)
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
                                 wording_place(arena, finding),
                                 finding->line ? code_of(arena, receipt, finding, &finder) : NULL});
    }
    VEC_EACH (each, &worded) {
        each->why = finding_message(arena, each->finding, terms);
        each->instead = wording_alternative(arena, receipt, each->finding, terms);
        if (receipt->kind == RECEIPT_REHEARSAL && !receipt_branch(receipt))
            each->instead = instead_in_rehearsal(arena, receipt, each, terms);
        if (each->finding->rule == RULE_MISSING_MODULE && each->finding->remedy == REMEDY_PROJECT)
            each->instead = "It is your own module, and no package.";
        advise_on_policy(each);
    }
    say_each_once(&worded);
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

const char *wording_rough_size(Arena *arena, uint64_t bytes)
{
    enum { KIB = 1024, MB = 1024 * 1024 };
    uint64_t unit = bytes >= 10 * MB ? MB : bytes >= 10 * KIB ? KIB : 1;
    return text_size(arena, (bytes + unit / 2) / unit * unit);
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
    if (receipt->title)
        return line_at(arena, receipt->title, TITLE_LENGTH);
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
