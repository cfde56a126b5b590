#include "cli/receipt_text.h"

#include "app/record.h"
#include "cli/output.h"
#include "cli/receipt_facts.h"
#include "engine/base/text.h"
#include "engine/receipt/command_wording.h"
#include "engine/receipt/wording.h"

#include <string.h>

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

static void fields(const char *label, const Strings *sentences)
{
    VEC_EACH (sentence, sentences)
        receipt_text_field(sentence == sentences->items ? label : "", *sentence);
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
    AUTO_ARENA Arena arena = {0};
    const Finding *finding = worded->finding;
    const Rule *rule = rule_get(finding->rule);
    bool blocks = finding->action == ACTION_BLOCK;
    bool again = previous && previous->rule == finding->rule;
    output_end_line();
    output_text(blocks ? STYLE_BAD : STYLE_WARN, "%s", action_name(finding->action));
    output_pad(VALUE_COLUMN);
    output_text(STYLE_STRONG, "%s", rule->id);
    output_text(STYLE_PLAIN, "%s%s, seen by %s", worded->place ? " at " : "",
                worded->place ? worded->place : "", worded->seen_by);
    output_end_line();
    if (worded->code) {
        receipt_text_label("  code");
        quote(bytes_of(worded->code));
    }
    if (finding->target)
        receipt_text_exact("  target", finding->target);
    receipt_text_field("  why", finding->message);
    if (!again)
        receipt_text_field("  instead", rule_alternative(&arena, rule, remedy_flags));
    if (blocks && !(again && text_equal(previous->policy_line, finding->policy_line)))
        print_policy_line(finding);
}

static void print_verdict_and_findings(Arena *arena, const Receipt *receipt, TextLength length)
{
    WordedFindings findings = wording_findings(arena, receipt);
    output_text(output_verdict_style(receipt->verdict), "%s", verdict_name(receipt->verdict));
    output_pad(VALUE_COLUMN);
    output_exact("", bytes_of(findings.len ? arena_printf(arena, "%s: %s", receipt->name,
                                                          wording_counts(arena, &findings))
                                           : receipt->name));
    receipt_text_field("", wording_outcome(arena, receipt));

    size_t shown =
        length == TEXT_BRIEF && findings.len > BRIEF_FINDINGS ? BRIEF_FINDINGS : findings.len;
    for (size_t at = 0; at < shown; at++)
        print_finding(&findings.items[at], at ? findings.items[at - 1].finding : NULL);
    if (shown < findings.len || receipt->findings_omitted)
        output_end_line();
    if (shown < findings.len)
        receipt_text_field("More",
                           arena_printf(arena, "%zu more: cagecheck show %s", findings.len - shown,
                                        wording_short_id(arena, receipt->id)));
    if (receipt->findings_omitted)
        receipt_text_field(
            "More", arena_printf(arena, "At least %zu more under the same rules were not kept.",
                                 receipt->findings_omitted));
}

static void print_stream(Arena *arena, const char *label, const char *text, const Receipt *receipt,
                         TextLength length)
{
    size_t count = 0;
    for (const char *rest = text; *rest; take_line(&rest))
        count++;
    if (count)
        output_end_line();
    bool shorten = length == TEXT_BRIEF && count > BRIEF_HEAD + BRIEF_TAIL + 1;
    for (size_t at = 0; at < count; at++) {
        Bytes line = take_line(&text);
        if (!shorten || at < BRIEF_HEAD || at >= count - BRIEF_TAIL) {
            receipt_text_label(at ? "" : label);
            quote(line);
        } else if (at == BRIEF_HEAD) {
            receipt_text_field("", arena_printf(arena, "%zu more lines: cagecheck show %s",
                                                count - BRIEF_HEAD - BRIEF_TAIL,
                                                wording_short_id(arena, receipt->id)));
        }
    }
}

static void print_circumstances(Arena *arena, const Receipt *receipt)
{
    Facts facts = receipt_facts(arena, receipt);
    VEC_EACH (fact, &facts) {
        bool again = fact > facts.items && text_equal(fact[-1].label, fact->label);
        receipt_text_field(again ? "" : fact->label, fact->text);
    }
}

static void print_next_step(Arena *arena, const Record *record)
{
    const char *id = wording_short_id(arena, record->receipt.id);
    const Refusal *refusal = decision_refusal(record, NULL);
    if (record->receipt.verdict == VERDICT_BLOCKED) {
        receipt_text_field("Next", "BLOCKED code cannot be approved. Rewrite it, and check again.");
    } else if (refusal) {
        receipt_text_field("Next",
                           arena_printf(arena, "It cannot be approved: %s.", refusal->reason));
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

static void print_command(const Receipt *receipt, TextLength length)
{
    AUTO_ARENA Arena arena = {0};
    output_text(output_verdict_style(receipt->verdict), "%s", verdict_name(receipt->verdict));
    output_pad(VALUE_COLUMN);
    output_exact("", receipt->command ? receipt->source : bytes_of(receipt->name));
    if (!receipt->command)
        receipt_text_field("", "its command, boundary and refusals were erased");
    for (RunPartId id = 0; receipt->command && id < RUN_PART_COUNT; id++) {
        RunPart part =
            run_wording_part(&arena, receipt, id, length == TEXT_BRIEF ? BRIEF_FINDINGS : SIZE_MAX);
        if (part.lines.len && id != RUN_PART_OUTCOME) {
            output_end_line();
            output_text(STYLE_STRONG, "%s", part.title);
            output_end_line();
        }
        VEC_EACH (line, &part.lines)
            (part.verbatim ? receipt_text_exact : receipt_text_field)("", *line);
    }
    output_end_line();
    receipt_text_field("Receipt", arena_printf(&arena, "%s at %s, from %s", receipt->id,
                                               receipt->at, receipt->origin));
}

void receipt_text_record(const Record *record, TextLength length)
{
    if (verdict_is_command(record->receipt.verdict)) {
        print_command(&record->receipt, length);
        return;
    }
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    if (record->erased) {
        receipt_text_field(verdict_name(receipt->verdict), receipt->name);
        receipt_text_field("", "its source, findings and output were erased");
    } else {
        print_verdict_and_findings(&arena, receipt, length);
    }
    if (receipt->run) {
        print_stream(&arena, "Output", receipt->run->out, receipt, length);
        print_stream(&arena, "Stderr", receipt->run->err, receipt, length);
    }
    output_end_line();
    if (!record->erased)
        print_circumstances(&arena, receipt);
    receipt_text_field("Receipt", arena_printf(&arena, "%s at %s, from %s", receipt->id,
                                               receipt->at, receipt->origin));
    receipt_text_exact("SHA-256", receipt->sha256);
    if (!record->erased)
        receipt_text_exact("Replay", receipt_facts_replay(&arena, receipt));
    receipt_text_field("Warning", receipt_facts_warning(&arena, record));
    receipt_text_field("Earlier", decision_text(&arena, &record->earlier));
    receipt_text_field("Decision", decision_text(&arena, &record->decision));
    receipt_text_field("Release", release_condition_text(&arena, record));
    receipt_text_field("Released", release_text(&arena, record));
    print_next_step(&arena, record);
}

void receipt_text_kept(const Kept *kept)
{
    AUTO_ARENA Arena arena = {0};
    Strings sentences = keep_sentences(&arena, kept);
    fields("Files", &sentences);
}

void receipt_text_scan(const Receipt *receipt)
{
    AUTO_ARENA Arena arena = {0};
    Strings coverage = wording_coverage(&arena, receipt);
    print_verdict_and_findings(&arena, receipt, TEXT_WHOLE);
    if (receipt->intake.len || coverage.len)
        output_end_line();
    fields("Intake", &receipt->intake);
    fields("Scope", &coverage);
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
