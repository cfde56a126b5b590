#include "engine/check/fingerprint.h"

#include "engine/base/digest.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#define OF_THE_FILE                                                                                \
    (RULE_BIT(RULE_UNSCANNED) | RULE_BIT(RULE_SYNTAX_ERROR) | RULE_BIT(RULE_RUNS_LATER) |          \
     RULE_BIT(RULE_DATA_LOSS))

enum { FINGERPRINT_DIGITS = 32, MOST_SHELL_CODE = 8192 };

/* Each is read when first needed. */
typedef struct {
    Arena arena;
    const Source *source;
    LogicalLines statements;
    const Feeds *feeds;
    CodeSpans spans;
    const char *whole;
} Reading;

static const LogicalLine *statement_at(const LogicalLines *statements, int line)
{
    VEC_EACH (statement, statements)
        if (line >= statement->first_line && line <= statement->last_line)
            return statement;
    return NULL;
}

Bytes fingerprint_statement(const LogicalLines *statements, int line)
{
    const LogicalLine *statement = statement_at(statements, line);
    return statement ? statement->words : bytes_of("");
}

/* These lines, with the whole of any string that runs over their ends. */
static Bytes lines_at(Reading *reading, int first, int last)
{
    Bytes text = reading->source->text, rest = text, line = {0};
    size_t start = 0;
    for (int number = 1; number <= last && line_next(&rest, &line); number++)
        if (number == first)
            start = (size_t)(line.data - text.data) + strspn(line.data, " \t");
    size_t end = line.data ? (size_t)(line.data - text.data) + line.size : 0;
    if (!reading->spans.len)
        reading->spans = reading->source->language->spans(&reading->arena, text);
    VEC_EACH (span, &reading->spans)
        if (span->start < end && span->end > start) {
            start = span->start < start ? span->start : start;
            end = span->end > end ? span->end : end;
        }
    return (Bytes){text.data + start, end - start};
}

static bool sets_variable_of(const LogicalLine *statement, Bytes code)
{
    AUTO_ARENA Arena arena = {0};
    Strings words = text_split(&arena, statement->words, '\0');
    static Pattern positional = {"\\$\\{?[1-9@*]"};
    bool names_them = false;
    VEC_EACH (word, &words) {
        if (text_is_among(*word, "set shift") && pattern_finds(&positional, code))
            return true;
        names_them |= text_is_among(*word, "read for select getopts mapfile readarray printf");
        *word += text_starts(*word, "\"${") ? 3 : text_starts(*word, "${") ? 2 : 0;
        int size = (int)strspn(*word, NAME_LETTERS);
        const char *rest = *word + size + strspn(*word + size, "+:");
        if (size && (names_them || *rest == '=' || *rest == '[') &&
            (line_has(code, arena_printf(&arena, "$%.*s", size, *word)) ||
             line_has(code, arena_printf(&arena, "${%.*s", size, *word))))
            return true;
    }
    return false;
}

/* With the lines that set its variables. None where it may go on beyond them, unseen. */
static Bytes shell_code(Reading *reading, const LogicalLine *statement)
{
    AUTO_BUF Buf code = {0};
    line_add(&code, lines_at(reading, statement->first_line, statement->last_line));
    for (size_t at = line_has(buf_bytes(&code), "$") ? reading->statements.len : 0; at--;) {
        const LogicalLine *other = &reading->statements.items[at];
        if (other != statement && sets_variable_of(other, buf_bytes(&code)))
            line_add(&code, lines_at(reading, other->first_line, other->last_line));
        if (code.size > MOST_SHELL_CODE || reading->statements.len > MOST_SHELL_CODE)
            return bytes_of("");
    }
    static Pattern ends = {"(?s)^(?![})]|(?:done|fi|esac)\\b)(?:[^'\"\\\\<(&|]++|\\\\.|'[^']*+'|\"("
                           "?:[^\"\\\\]++|\\\\.)*+\"|<<<|<(?!<)|"
                           "[&|](?!\\s*+\\z)|\\((?=[^\\n]*\\)))*+\\z"};
    return pattern_finds(&ends, buf_bytes(&code)) ? arena_bytes(&reading->arena, buf_bytes(&code))
                                                  : bytes_of("");
}

static Bytes code_of(Reading *reading, const Finding *finding)
{
    const Source *source = reading->source;
    if (finding->line <= 0 || RULE_BIT(finding->rule) & OF_THE_FILE || source->coding_hides)
        return bytes_of("");
    if (finding->rule == RULE_HARDCODED_SECRET || finding->rule == RULE_HIDDEN_TEXT)
        return lines_at(reading, finding->line, finding->line);
    if (!reading->statements.len)
        reading->statements = source->language->logical_lines(&reading->arena, source->text);
    const LogicalLine *statement = statement_at(&reading->statements, finding->line);
    if (!statement || !source->language->read_feeds)
        return statement ? shell_code(reading, statement) : bytes_of("");
    if (!reading->feeds)
        reading->feeds =
            source->language->read_feeds(&reading->arena, source->text, &reading->statements);
    AUTO_BUF Buf code = {0};
    buf_add(&code, statement->words.data, statement->words.size);
    return source->language->add_feeds(reading->feeds, statement, &code)
               ? arena_bytes(&reading->arena, buf_bytes(&code))
               : bytes_of("");
}

static const char *fingerprint_of(Reading *reading, const Findings *findings,
                                  const Finding *finding)
{
    /* Past the bound on findings, a new one could pass unseen. */
    Bytes code = findings->omitted ? bytes_of("") : code_of(reading, finding);
    if (!code.size && !reading->whole)
        reading->whole = digest_sha256(&reading->arena, reading->source->bytes);
    /* A teammate has another home. */
    Bytes target = bytes_of(text_or_empty(finding->target));
    const char *home = findings->policy->places.home;
    if (home && strlen(home) > 1 && path_within(target.data, home))
        target = bytes_of(arena_printf(&reading->arena, "~%s", target.data + strlen(home)));
    AUTO_BUF Buf all = {0};
    buf_printf(&all, "%s %zu %s %s ", rule_get(finding->rule)->id, target.size, target.data,
               code.size ? "-" : reading->whole);
    buf_add(&all, code.data, code.size);
    return arena_copy(findings->arena, digest_sha256(&reading->arena, buf_bytes(&all)),
                      FINGERPRINT_DIGITS);
}

void fingerprint_findings(Findings *findings, const Source *source)
{
    Reading reading = {.source = source};
    Map counts = {0};
    VEC_EACH (finding, &findings->list) {
        if (finding->action != ACTION_HOLD || finding->source != SEEN_BY_SCAN || finding->file)
            continue;
        finding->fingerprint = fingerprint_of(&reading, findings, finding);
        int **count = (int **)map_put(&reading.arena, &counts, bytes_of(finding->fingerprint));
        *count = *count ? *count : ARENA_NEW(&reading.arena, int);
        ++**count;
    }
    VEC_EACH (finding, &findings->list)
        if (finding->fingerprint)
            finding->alike = *(int *)map_get(&counts, bytes_of(finding->fingerprint));
    arena_free(&reading.arena);
}
