#include "cli/receipt_markdown.h"

#include "app/record.h"
#include "cli/output.h"
#include "cli/receipt_facts.h"
#include "engine/base/text.h"
#include "engine/receipt/command_wording.h"
#include "engine/receipt/wording.h"

#include <string.h>
#include <sys/param.h>

/* A forge refuses a long comment: GitHub's limit is 65,536 characters. */
enum { MOST_FINDINGS = 20, LONGEST_SPAN = 400, LONGEST_BLOCK = 8000, LONGEST_SOURCE = 20000 };

PRINTF_LIKE(1) static void line(const char *format, ...)
{
    AUTO_BUF Buf text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    output_exact("", buf_bytes(&text));
}

/* As much as fits, cut between characters, with everything hidden spelled out. */
static const char *visible(Arena *arena, const char *text, size_t most, bool lines, bool *cut)
{
    AUTO_BUF Buf out = {0};
    Bytes rest = bytes_of(text);
    while (rest.size && out.size < most) {
        int32_t codepoint;
        size_t length = text_next(rest, &codepoint);
        text_add_visible(&out, (Bytes){rest.data, length}, lines);
        rest = (Bytes){rest.data + length, rest.size - length};
    }
    *cut = rest.size;
    return arena_strdup(arena, buf_text(&out));
}

/* More backticks than the text has in a row. Parsers give up on a very long run, so such a run is
 * parted with spaces first. */
static const char *delimiter(Arena *arena, const char **text, size_t fewest)
{
    *text = text_replace(arena, bytes_of(*text), bytes_of("````````````````"), "```````````````` ")
                .data;
    size_t longest = 0;
    for (const char *rest = *text; (rest = strchr(rest, '`'));) {
        size_t run = strspn(rest, "`");
        longest = MAX(longest, run);
        rest += run;
    }
    size_t size = MAX(longest + 1, fewest);
    return memset(arena_alloc(arena, size + 1), '`', size);
}

static const char *span(Arena *arena, const char *untrusted)
{
    bool cut;
    const char *text = visible(arena, *untrusted ? untrusted : " ", LONGEST_SPAN, false, &cut);
    const char *ticks = delimiter(arena, &text, 1), *pad = ticks[1] ? " " : "";
    return arena_printf(arena, "%s%s%s%s%s%s", ticks, pad, text, pad, ticks, cut ? "..." : "");
}

/* This program's own words, which may still name `__import__` or `*.py`. */
static const char *prose(Arena *arena, const char *text)
{
    AUTO_BUF Buf out = {0};
    for (; *text; text++)
        buf_printf(&out, "%s%c", strchr("\\`*_[]<>&~|#@$", *text) ? "\\" : "", *text);
    return arena_strdup(arena, buf_text(&out));
}

static void print_block(Arena *arena, const char *title, const char *language,
                        const char *untrusted, size_t most)
{
    if (!*untrusted)
        return;
    bool cut;
    const char *text = visible(arena, untrusted, most, true, &cut);
    const char *fence = delimiter(arena, &text, 3);
    line("%s", "");
    line("**%s**%s", title, cut ? " (its start)" : "");
    line("%s", "");
    line("%s%s", fence, language);
    output_lines(text);
    line("%s", fence);
}

static void print_finding(Arena *arena, const WordedFinding *worded)
{
    const Finding *finding = worded->finding;
    const Rule *rule = rule_get(finding->rule);
    line("- **%s** `%s`%s%s, seen by %s", action_name(finding->action), rule->id,
         worded->place ? " at " : "", worded->place ? span(arena, worded->place) : "",
         worded->seen_by);
    if (worded->code)
        line("  - Code: %s", span(arena, worded->code));
    if (finding->target)
        line("  - Target: %s", span(arena, finding->target));
    line("  - Why: %s", text_equal(finding->message, rule->message)
                            ? prose(arena, rule->message)
                            : span(arena, finding->message));
    line("  - Instead: %s", prose(arena, rule_alternative(arena, rule, remedy_flags)));
}

static void print_findings(Arena *arena, const Receipt *receipt)
{
    WordedFindings findings = wording_findings(arena, receipt);
    line("%s; %s", wording_counts(arena, &findings), span(arena, wording_outcome(arena, receipt)));
    if (findings.len)
        line("%s", "");
    for (size_t at = 0; at < findings.len && at < MOST_FINDINGS; at++)
        print_finding(arena, &findings.items[at]);
    if (findings.len > MOST_FINDINGS)
        line("- %zu more: `cagecheck show %s`", findings.len - MOST_FINDINGS, receipt->id);
    if (receipt->findings_omitted)
        line("- At least %zu more under the same rules were not kept.", receipt->findings_omitted);
}

static void print_fact(Arena *arena, const char *label, const char *untrusted)
{
    if (untrusted)
        line("- %s: %s", label, span(arena, untrusted));
}

static void print_circumstances(Arena *arena, const Receipt *receipt)
{
    Facts facts = receipt_facts(arena, receipt);
    VEC_EACH (fact, &facts)
        print_fact(arena, fact->label, fact->text);
    print_fact(arena, "Replay", receipt_facts_replay(arena, receipt));
}

static void print_decision(Arena *arena, const char *label, const Decision *decision)
{
    if (decision->state != DECISION_NONE)
        line("- %s: **%s** by %s at %s%s%s", label, decision_state_name(decision->state),
             span(arena, decision->by), prose(arena, decision->at), decision->note ? ": " : "",
             decision->note ? span(arena, decision->note) : "");
}

static void print_origin(Arena *arena, const Receipt *receipt)
{
    line("%s", "");
    line("**Receipt** %s, %s, from %s", span(arena, receipt->id), prose(arena, receipt->at),
         span(arena, receipt->origin));
}

static void print_facts(Arena *arena, const Record *record)
{
    const Receipt *receipt = &record->receipt;
    const Refusal *refusal = release_refusal(record), *barred = decision_refusal(record, NULL);
    print_origin(arena, receipt);
    line("%s", "");
    print_fact(arena, "SHA-256", receipt->sha256);
    if (!record->erased)
        print_circumstances(arena, receipt);
    print_decision(arena, "Earlier", &record->earlier);
    print_decision(arena, "Decision", &record->decision);
    if (record->decision.state == DECISION_NONE)
        line("- Decision: none%s", record->earlier.state == DECISION_NONE ? "" : " since");
    line("- Release: only if " RELEASE_CONDITION ". %s%s.", refusal ? "**Not met**: " : "**Met**",
         refusal ? prose(arena, refusal->reason) : "");
    print_fact(arena, "Released", release_text(arena, record));
    if (barred)
        line("- It cannot be approved: %s.", prose(arena, barred->reason));
}

static void print_command(Arena *arena, const Receipt *receipt)
{
    if (receipt->command)
        line("Command: %s", span(arena, receipt->source.data));
    else
        line("Its command, boundary and refusals were erased.");
    for (RunPartId id = 0; receipt->command && id < RUN_PART_COUNT; id++) {
        RunPart part = run_wording_part(arena, receipt, id, MOST_FINDINGS);
        /* A path's own newline must not pass for the start of another item. */
        bool cut;
        VEC_EACH (each, &part.lines)
            *each = visible(arena, *each, SIZE_MAX, false, &cut);
        print_block(arena, prose(arena, part.title), "text",
                    text_join_all(arena, &part.lines, "\n"), LONGEST_BLOCK);
    }
    print_origin(arena, receipt);
}

void receipt_markdown(const Record *record, bool with_source)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    line("### CageCheck: %s %s", verdict_name(receipt->verdict), span(&arena, receipt->name));
    line("%s", "");
    if (verdict_is_command(receipt->verdict)) {
        print_command(&arena, receipt);
        return;
    }
    const char *warning = receipt_facts_warning(&arena, record);
    if (warning) {
        line("**Warning**: %s", prose(&arena, warning));
        line("%s", "");
    }
    if (record->erased)
        line("Its source, findings and output were erased.");
    else
        print_findings(&arena, receipt);
    if (with_source && !record->erased)
        print_block(&arena, receipt->source_masked ? "Source, with its secrets masked" : "Source",
                    "python", wording_source(&arena, receipt->source), LONGEST_SOURCE);
    if (receipt->run) {
        print_block(&arena, "Output", "text", receipt->run->out, LONGEST_BLOCK);
        print_block(&arena, "Standard error", "text", receipt->run->err, LONGEST_BLOCK);
    }
    print_facts(&arena, record);
}
