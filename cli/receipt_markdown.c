#include "cli/receipt_markdown.h"

#include "app/describe.h"
#include "cli/output.h"
#include "engine/base/markdown.h"
#include "engine/base/text.h"

/* A forge refuses a long comment: GitHub's limit is 65,536 characters. */
enum { MOST_FINDINGS = 20, LONGEST_SPAN = 400, LONGEST_BLOCK = 8000, LONGEST_SOURCE = 20000 };

static const char *span(Arena *arena, const char *untrusted)
{
    return markdown_span(arena, untrusted, LONGEST_SPAN);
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
    const char *fence, *text = markdown_block(arena, untrusted, most, &fence, &cut);
    output_end_line();
    output_line("**%s**%s", title, cut ? " (its start)" : "");
    output_end_line();
    output_line("%s%s", fence, language);
    output_lines(text);
    output_line("%s", fence);
}

static void print_finding(Arena *arena, const WordedFinding *worded)
{
    const Finding *finding = worded->finding;
    const Rule *rule = rule_get(finding->rule);
    output_line("- **%s** `%s`%s%s, seen by %s", action_name(finding->action), rule->id,
                worded->place ? " at " : "", worded->place ? span(arena, worded->place) : "",
                worded->seen_by);
    if (worded->code)
        output_line("  - Code: %s", span(arena, worded->code));
    if (finding->target)
        output_line("  - Target: %s", span(arena, finding->target));
    output_line("  - Why: %s", text_equal(worded->why, rule->message) ? prose(arena, rule->message)
                                                                      : span(arena, worded->why));
    if (!worded->repeats)
        output_line("  - Instead: %s", prose(arena, worded->instead));
}

static const char *stressed(Arena *arena, const char *text, const char *stress)
{
    const char *start = stress ? strstr(text, stress) : NULL;
    if (!start)
        return span(arena, text);
    const char *end = start + strlen(stress), *rest = end + strspn(end, ":. ");
    return arena_printf(arena, "%s**%s**%.*s%s",
                        prose(arena, arena_copy(arena, text, (size_t)(start - text))), stress,
                        (int)(rest - end), end, *rest ? span(arena, rest) : "");
}

static void print_topics(const Description *description, SectionTopic first, SectionTopic last)
{
    Arena *arena = description->arena;
    VEC_EACH (section, &description->sections) {
        Strings lines = {0};
        if (section->topic < first || section->topic > last)
            continue;
        if (section->form == LINES_QUOTED) {
            print_block(arena, section->label, "text", section->lines.items[0], LONGEST_BLOCK);
        } else if (section->topic >= TOPIC_ADVICE) {
            /* A path's own newline must not pass for the start of another item. */
            VEC_EACH (each, &section->lines)
                VEC_PUSH(arena, &lines, text_visible(arena, *each));
            print_block(arena, prose(arena, section->label), "text",
                        text_join_all(arena, &lines, "\n"), LONGEST_BLOCK);
        } else {
            VEC_EACH (each, &section->lines)
                output_line("- %s: %s", section->label, stressed(arena, *each, section->stress));
        }
    }
}

/* One block, in which each line of a file stands behind its sign. A row starts with its verb, and
 * a held one with what a forge colours as a change. */
static void print_changes(const Description *description)
{
    Arena *arena = description->arena;
    AUTO_BUF Buf text = {0};
    VEC_EACH (section, &description->sections) {
        if (section->topic != TOPIC_CHANGES)
            continue;
        const char *label =
            arena_printf(arena, "%s%s", section->is_held ? "! " : "", section->label);
        VEC_EACH (each, &section->lines)
            if (section->form == LINES_DIFF)
                buf_add_text(&text, *each);
            else
                buf_printf(&text, "%-9s %s\n", each == section->lines.items ? label : "#",
                           text_visible(arena, *each));
    }
    print_block(arena, "What it changes", "diff", buf_text(&text), LONGEST_SOURCE);
}

static void print_head(const Description *description, const Receipt *receipt)
{
    Arena *arena = description->arena;
    output_line("### CageCheck: %s %s", verdict_name(receipt->verdict), span(arena, receipt->name));
    output_end_line();
    VEC_EACH (section, &description->sections)
        if (section->topic == TOPIC_WARNING) {
            output_line("**%s**: %s", section->label, span(arena, section->lines.items[0]));
            output_end_line();
        }
    if (receipt->kind == RECEIPT_COMMAND)
        output_line("Command: %s", span(arena, description->subject));
    output_line("%s%s%s", text_or_empty(description->counts), description->counts ? "; " : "",
                span(arena, text_join_all(arena, &description->sections.items[0].lines, "; ")));
}

void receipt_markdown(const Record *record, bool with_source)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    Description description = record_describe(&arena, record, remedy_flags, MOST_FINDINGS);
    print_head(&description, receipt);
    if (description.findings.len)
        output_end_line();
    VEC_EACH (worded, &description.findings)
        print_finding(&arena, worded);
    print_topics(&description, TOPIC_OMITTED, TOPIC_OMITTED);
    bool is_rehearsal = receipt->kind == RECEIPT_REHEARSAL;
    if (with_source && (receipt->kind == RECEIPT_CHECK || is_rehearsal))
        print_block(&arena, receipt->source_masked ? "Source, with its secrets masked" : "Source",
                    is_rehearsal ? rehearsed_language_name(receipt->rehearsal->language) : "python",
                    wording_source(&arena, receipt->source), LONGEST_SOURCE);
    print_topics(&description, TOPIC_OUTPUT, TOPIC_NETWORK);
    print_changes(&description);
    print_topics(&description, TOPIC_ADVICE, TOPIC_LAST);
    output_lines("\n**Record**\n\n");
    print_topics(&description, TOPIC_INTAKE, TOPIC_REPLAY);
    print_topics(&description, TOPIC_EARLIER, TOPIC_DECISION);
    if (verdict_is_command(receipt->verdict))
        return;
    if (record->decision.state == DECISION_NONE)
        output_line("- Decision: none%s", record->earlier.state == DECISION_NONE ? "" : " since");
    const Refusal *barred = decision_refusal(record, NULL);
    if (barred)
        output_line("- It cannot be approved: %s.", prose(&arena, barred->reason));
}
