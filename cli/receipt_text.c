#include "cli/receipt_text.h"

#include "app/agent/inside.h"
#include "app/describe.h"
#include "app/release.h"
#include "cli/output.h"
#include "engine/base/text.h"
#include "engine/change/stage.h"
#include "engine/finding/contained.h"

#include <string.h>
#include <unistd.h>

enum { VALUE_COLUMN = 10, BRIEF_FINDINGS = 12, BRIEF_HEAD = 30, BRIEF_TAIL = 10 };

/* Whatever the snippet wrote or printed stands behind this, and nothing else does. */
#define QUOTE "| "

void receipt_text_label(const char *label)
{
    output_text(STYLE_STRONG, "%s", label);
    output_pad(VALUE_COLUMN);
}

void receipt_text_field(const char *label, const char *prose)
{
    if (prose) {
        receipt_text_label(label);
        output_prose("%s", prose);
    }
}

void receipt_text_exact(const char *label, const char *text)
{
    receipt_text_label(label);
    output_exact("", bytes_of(text));
}

static void quote(Bytes line)
{
    output_text(STYLE_FAINT, QUOTE);
    output_exact(QUOTE, line);
}

static Bytes take_line(const char **rest)
{
    Bytes line = {*rest, strcspn(*rest, "\n")};
    *rest += line.size + ((*rest)[line.size] == '\n');
    return line;
}

static void print_policy_line(const Finding *finding)
{
    if (!finding->policy_line) {
        receipt_text_field("  policy", "No policy line turns this block into a hold.");
        return;
    }
    receipt_text_field("  policy",
                       "A person can have this held for review, by adding to the policy:");
    for (const char *rest = finding->policy_line; *rest;) {
        output_pad(VALUE_COLUMN + 2);
        output_exact("", take_line(&rest));
    }
}

/* Advice that the finding before it has just given is not repeated. */
static void print_finding(const WordedFinding *worded, const Finding *previous)
{
    const Finding *finding = worded->finding;
    bool blocks = finding->action == ACTION_BLOCK;
    bool again = previous && previous->rule == finding->rule;
    output_end_line();
    output_text(blocks ? STYLE_BAD : STYLE_WARN, "%s", action_name(finding->action));
    output_pad(VALUE_COLUMN);
    output_text(STYLE_STRONG, "%s", rule_get(finding->rule)->id);
    output_text(STYLE_PLAIN, "%s%s, seen by %s", worded->place ? " at " : "",
                worded->place ? worded->place : "", worded->seen_by);
    output_end_line();
    if (worded->code) {
        receipt_text_label("  code");
        quote(bytes_of(worded->code));
    }
    if (finding->target)
        receipt_text_exact("  target", finding->target);
    receipt_text_field("  why", worded->why);
    if (!again)
        receipt_text_field("  instead", worded->instead);
    if (blocks && !(again && text_equal(previous->policy_line, finding->policy_line)))
        print_policy_line(finding);
}

/* `shortened` is the receipt's id where a long text may be cut, and else NULL. */
static void print_quoted(const Section *section, const char *shortened)
{
    AUTO_ARENA Arena arena = {0};
    const char *text = section->lines.items[0];
    size_t count = 0;
    for (const char *rest = text; *rest; take_line(&rest))
        count++;
    bool shorten = shortened && count > BRIEF_HEAD + BRIEF_TAIL + 1;
    for (size_t at = 0; at < count; at++) {
        Bytes line = take_line(&text);
        if (!shorten || at < BRIEF_HEAD || at >= count - BRIEF_TAIL) {
            receipt_text_label(at ? "" : section->label);
            quote(line);
        } else if (at == BRIEF_HEAD) {
            receipt_text_field("", arena_printf(&arena, "%zu more lines: cagecheck show %s",
                                                count - BRIEF_HEAD - BRIEF_TAIL,
                                                wording_short_id(&arena, shortened)));
        }
    }
}

static void print_lines(const char *label, const Section *section)
{
    VEC_EACH (line, &section->lines)
        (section->form == LINES_EXACT ? receipt_text_exact : receipt_text_field)(
            line == section->lines.items ? label : "", *line);
}

static void print_change(const Section *section)
{
    output_text(section->is_held ? STYLE_WARN : STYLE_PLAIN, "%c %s", section->is_held ? '!' : ' ',
                section->label);
    VEC_EACH (line, &section->lines) {
        size_t indent = VALUE_COLUMN + (line == section->lines.items ? 0 : 2);
        output_pad(indent);
        output_flowing(indent + 2, "", bytes_of(*line));
        output_end_line();
    }
}

static void print_diff(const Section *section)
{
    for (const char *rest = section->lines.items[0]; *rest;) {
        char sign = *rest;
        output_pad(VALUE_COLUMN);
        output_text(STYLE_FAINT, QUOTE);
        output_styled(sign == '+'   ? STYLE_ADDED
                      : sign == '-' ? STYLE_REMOVED
                      : sign == ' ' ? STYLE_PLAIN
                                    : STYLE_FAINT,
                      QUOTE, take_line(&rest));
    }
}

static bool has_heading(const Section *section)
{
    return section->topic >= TOPIC_ADVICE;
}

/* Whether a blank line follows it. */
static bool stands_apart(const Section *section)
{
    return section->topic <= TOPIC_CHANGES || has_heading(section);
}

/* The first section is the outcome, which goes under the verdict. */
static void print_description(const Description *description, Verdict verdict, TopicSet topics,
                              const char *shortened)
{
    const WordedFindings *findings = &description->findings;
    output_text(output_verdict_style(verdict), "%s", verdict_name(verdict));
    output_pad(VALUE_COLUMN);
    output_exact("",
                 bytes_of(findings->len ? arena_printf(description->arena, "%s: %s",
                                                       description->subject, description->counts)
                                        : description->subject));
    const Section *last = description->sections.items;
    print_lines("", last);
    VEC_EACH (worded, findings)
        print_finding(worded, worded > findings->items ? worded[-1].finding : NULL);
    VEC_EACH (section, &description->sections) {
        if (section->topic == TOPIC_OUTCOME || !(topics & TOPIC_BIT(section->topic)))
            continue;
        bool goes_on = last->topic == section->topic &&
                       (section->topic == TOPIC_OMITTED || section->topic == TOPIC_CHANGES);
        if (stands_apart(last) && !goes_on)
            output_end_line();
        if (has_heading(section)) {
            output_text(STYLE_STRONG, "%s", section->label);
            output_end_line();
        }
        if (section->form == LINES_QUOTED)
            print_quoted(section, shortened);
        else if (section->form == LINES_CHANGE)
            print_change(section);
        else if (section->form == LINES_DIFF)
            print_diff(section);
        else
            print_lines(has_heading(section) ? "" : section->label, section);
        last = section;
    }
}

static void print_rehearsal_step(Arena *arena, const Record *record, const char *id)
{
    const char *apply = arena_printf(arena, "cagecheck apply %s", id);
    if (record->applied.state == APPLY_DONE) {
        receipt_text_exact("Next", arena_printf(arena, "To take it back: cagecheck undo %s", id));
    } else if (!rehearsed_count(record->receipt.rehearsal)) {
        receipt_text_field("Next", "There is nothing to apply.");
    } else if (!stage_exists(record->receipt.id)) {
        receipt_text_field("Next", "Its changes are no longer kept. Rehearse it again.");
    } else if (!decision_apply_refusal(record)) {
        receipt_text_exact("Next", arena_printf(arena, "To make these changes: %s", apply));
    } else {
        receipt_text_exact("Next",
                           arena_printf(arena, "A person approves it: cagecheck approve %s%s", id,
                                        decision_needs_note(record) ? " --note WHY" : ""));
        receipt_text_exact("", arena_printf(arena, "and makes the changes: %s", apply));
    }
}

/* The words of a `try` that would contain all that blocked it; or none. */
static Strings words_to_try(Arena *arena, const Receipt *receipt)
{
    Strings folders = {0}, words = {0};
    bool is_rehearsal = receipt->kind == RECEIPT_REHEARSAL;
    if (is_rehearsal)
        strings_add_all(arena, &folders, &receipt->rehearsal->folders);
    size_t had = folders.len;
    if (inside_is_caged() || receipt->change_only || receipt->pytest || receipt->findings_omitted ||
        findings_remedy(arena, &receipt->findings, &folders) != REMEDY_TRY ||
        (is_rehearsal && folders.len == had))
        return words;
    VEC_EACH (folder, &folders)
        strings_add_words(arena, &words, (const char *[]){"--in", *folder, NULL});
    if (is_rehearsal && text_equal(receipt->name, "-c"))
        strings_add_words(arena, &words, (const char *[]){"-c", receipt->source.data, NULL});
    else
        VEC_PUSH(arena, &words, access(receipt->name, F_OK) == 0 ? receipt->name : "FILE");
    if (receipt->inputs.args.len)
        VEC_PUSH(arena, &words, "--");
    strings_add_all(arena, &words, &receipt->inputs.args);
    return words;
}

static void print_blocked_step(Arena *arena, const Receipt *receipt)
{
    Strings words = words_to_try(arena, receipt);
    receipt_text_field("Next",
                       words.len ? "BLOCKED code cannot be approved. This shows what it would do:"
                                 : "BLOCKED code cannot be approved. Rewrite it, and check again.");
    if (words.len)
        receipt_text_exact("", arena_printf(arena, "%s %s", remedy_flags[REMEDY_TRY],
                                            text_shell_line(arena, &words)));
}

static void print_next_step(Arena *arena, const Record *record)
{
    const char *id = wording_short_id(arena, record->receipt.id);
    const Refusal *refusal = decision_refusal(record, NULL);
    if (record->receipt.verdict == VERDICT_BLOCKED) {
        print_blocked_step(arena, &record->receipt);
    } else if (refusal) {
        receipt_text_field("Next",
                           arena_printf(arena, "It cannot be approved: %s.", refusal->reason));
    } else if (record->receipt.kind == RECEIPT_REHEARSAL) {
        print_rehearsal_step(arena, record, id);
    } else if (record->decision.state == DECISION_APPROVED) {
        bool free_to_go = !release_refusal(record);
        if (free_to_go)
            receipt_text_exact("Next",
                               arena_printf(arena, "To use it: cagecheck release %s -o FILE", id));
        receipt_text_exact(free_to_go ? "" : "Next",
                           arena_printf(arena, "To revoke the approval: cagecheck reject %s", id));
    } else if (decision_needs_note(record)) {
        receipt_text_exact(
            "Next", arena_printf(arena, "A person reads it: cagecheck show %s --source", id));
        receipt_text_exact("",
                           arena_printf(arena, "and decides: cagecheck approve %s --note WHY", id));
    } else {
        receipt_text_exact("Next",
                           arena_printf(arena, "A person approves it: cagecheck approve %s", id));
    }
}

void receipt_text_record(const Record *record, TextLength length)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    bool brief = length == TEXT_BRIEF;
    Description description =
        record_describe(&arena, record, remedy_flags, brief ? BRIEF_FINDINGS : SIZE_MAX);
    print_description(&description, receipt->verdict, brief ? ~TOPIC_BIT(TOPIC_DETAIL) : ~0U,
                      brief ? receipt->id : NULL);
    if (!verdict_is_command(receipt->verdict))
        print_next_step(&arena, record);
}

void receipt_text_kept(const Kept *kept)
{
    AUTO_ARENA Arena arena = {0};
    print_lines("Files", &(Section){.lines = keep_sentences(&arena, kept)});
}

void receipt_text_scan(const Receipt *receipt)
{
    AUTO_ARENA Arena arena = {0};
    Description description = description_make(&arena, receipt, remedy_flags, SIZE_MAX);
    print_description(&description, receipt->verdict,
                      TOPIC_BIT(TOPIC_OMITTED) | TOPIC_BIT(TOPIC_INTAKE) | TOPIC_BIT(TOPIC_SCOPE),
                      NULL);
}

void receipt_text_source(const Receipt *receipt)
{
    AUTO_ARENA Arena arena = {0};
    receipt_text_field("Source",
                       receipt->source_masked ? "with its secrets masked" : receipt->name);
    const char *rest = wording_source(&arena, receipt->source);
    for (size_t number = 1; *rest; number++) {
        output_text(STYLE_FAINT, "%*zu ", VALUE_COLUMN - 1, number);
        quote(take_line(&rest));
    }
}
