#include "cli/receipt_text.h"

#include "app/agent/inside.h"
#include "app/describe.h"
#include "app/try.h"
#include "cli/output.h"
#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/change/stage.h"
#include "engine/receipt/answer_wording.h"
#include "engine/receipt/branch_wording.h"

#include <unistd.h>

enum { BRIEF_FINDINGS = 12, BRIEF_HEAD = 30, BRIEF_TAIL = 10 };

/* Whatever the snippet wrote or printed stands behind this, and nothing else does. */
#define QUOTE "| "

static void quote(Bytes line)
{
    output_text(STYLE_FAINT, QUOTE);
    output_exact(QUOTE, line);
}

static void print_policy_line(const char *lines)
{
    output_field("  policy", "A person can have this held for review, by adding to the policy:");
    for (Bytes rest = bytes_of(lines), line; line_next(&rest, &line);) {
        output_pad(FIELD_COLUMN + 2);
        output_exact("", line);
    }
}

static void print_finding(const WordedFinding *worded)
{
    const Finding *finding = worded->finding;
    bool blocks = finding->action == ACTION_BLOCK;
    output_end_line();
    output_cell(blocks ? STYLE_BAD : STYLE_WARN, action_name(finding->action), FIELD_COLUMN);
    output_text(STYLE_STRONG, "%s", rule_get(finding->rule)->id);
    output_whole(STYLE_PLAIN, "%s%s, seen by %s", worded->place ? " at " : "",
                 text_or_empty(worded->place), worded->seen_by);
    if (worded->code) {
        output_cell(STYLE_STRONG, "  code", FIELD_COLUMN);
        quote(bytes_of(worded->code));
    }
    if (finding->target)
        output_field_exact("  target", "%s", finding->target);
    output_field("  why", "%s", worded->why);
    if (!worded->repeats)
        output_field("  instead", "%s", worded->instead);
    if (worded->policy_line)
        print_policy_line(worded->policy_line);
    if (worded->no_policy_line)
        output_field("  policy", "%s", worded->no_policy_line);
}

/* `shortened` is the receipt's id where a long text may be cut, and else NULL. */
static void print_quoted(const Section *section, const char *shortened)
{
    AUTO_ARENA Arena arena = {0};
    Strings lines = text_split(&arena, bytes_of(section->lines.items[0]), '\n');
    size_t count = lines.len;
    bool shorten = shortened && count > BRIEF_HEAD + BRIEF_TAIL + 1;
    for (size_t at = 0; at < count; at++) {
        if (!shorten || at < BRIEF_HEAD || at >= count - BRIEF_TAIL) {
            output_cell(STYLE_STRONG, at ? "" : section->label, FIELD_COLUMN);
            quote(bytes_of(lines.items[at]));
        } else if (at == BRIEF_HEAD) {
            output_field("", "%zu more lines: cagecheck show %s", count - BRIEF_HEAD - BRIEF_TAIL,
                         wording_short_id(&arena, shortened));
        }
    }
}

static void print_lines(const char *label, const Section *section)
{
    VEC_EACH (line, &section->lines)
        (section->form == LINES_EXACT ? output_field_exact : output_field)(
            line == section->lines.items ? label : "", "%s", *line);
}

static void print_change(const Section *section)
{
    output_text(section->is_held ? STYLE_WARN : STYLE_PLAIN, "%c %s", section->is_held ? '!' : ' ',
                section->label);
    VEC_EACH (line, &section->lines) {
        size_t indent = FIELD_COLUMN + (line == section->lines.items ? 0 : 2);
        output_pad(indent);
        output_flowing(indent + 2, "", bytes_of(*line));
        output_end_line();
    }
}

static void print_diff(const Section *section)
{
    for (Bytes rest = bytes_of(section->lines.items[0]), line; line_next(&rest, &line);) {
        char sign = *line.data;
        output_pad(FIELD_COLUMN);
        output_text(STYLE_FAINT, QUOTE);
        TextStyle plain = sign == ' ' ? STYLE_PLAIN : STYLE_FAINT;
        output_styled(sign == '+' ? STYLE_ADDED : sign == '-' ? STYLE_REMOVED : plain, QUOTE, line);
    }
}

static bool has_heading(const Section *section)
{
    return section->topic >= TOPIC_ADVICE;
}

/* The first section is the outcome, which goes under the verdict. */
static void print_description(const Description *description, Verdict verdict, TopicSet topics,
                              const char *shortened)
{
    const WordedFindings *findings = &description->findings;
    output_cell(output_verdict_style(verdict), verdict_name(verdict), FIELD_COLUMN);
    output_line("%s%s%s", description->subject, findings->len ? ": " : "",
                findings->len ? description->counts : "");
    const Section *last = description->sections.items;
    print_lines("", last);
    VEC_EACH (worded, findings)
        print_finding(worded);
    VEC_EACH (section, &description->sections) {
        if (section->topic == TOPIC_OUTCOME || !(topics & TOPIC_BIT(section->topic)))
            continue;
        bool goes_on = last->topic == section->topic &&
                       (section->topic == TOPIC_OMITTED || section->topic == TOPIC_NETWORK ||
                        section->topic == TOPIC_CHANGES);
        if ((last->topic <= TOPIC_CHANGES || has_heading(last)) && !goes_on)
            output_end_line();
        if (has_heading(section))
            output_whole(STYLE_STRONG, "%s", section->label);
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
    const Receipt *receipt = &record->receipt;
    const ReviewedBranch *branch = receipt_branch(receipt);
    bool applies = !branch || branch->kind != BRANCH_UNCOMMITTED;
    if (record->applied.state == APPLY_DONE) {
        output_field_exact("Next", "To take it back: cagecheck undo %s", id);
    } else if (!rehearsed_count(receipt->rehearsal)) {
        output_field("Next", "There is nothing to apply.");
    } else if (branch && (!stage_exists(receipt->id) || branch_wording_stale(arena, receipt))) {
        output_field_exact("Next", "Review it again: %s", branch_wording_again(arena, receipt));
    } else if (!stage_exists(receipt->id)) {
        output_field("Next", "Its changes are no longer kept. Rehearse it again.");
    } else if (record->current.state != DECISION_APPROVED) {
        output_field_exact("Next", "A person approves it: cagecheck approve %s%s", id,
                           decision_needs_note(record) ? " --note WHY" : "");
        if (applies)
            output_field_exact("", "and %s: cagecheck apply %s",
                               branch ? "merges it" : "makes the changes", id);
    } else if (applies) {
        output_field_exact("Next", "To %s: cagecheck apply %s",
                           branch ? "merge it" : "make these changes", id);
    }
}

/* The words of a `try` that would contain all that blocked it; or none. */
static Strings words_to_try(Arena *arena, const Receipt *receipt)
{
    Strings folders = {0}, words = {0};
    bool is_rehearsal = receipt->kind == RECEIPT_REHEARSAL;
    GrantList grants = {0};
    if (inside_is_caged() || receipt_branch(receipt) ||
        !try_would_pass_with(arena, receipt, &folders, &grants))
        return words;
    words = text_words(arena, remedy_flags[REMEDY_TRY], " ");
    VEC_EACH (folder, &folders)
        strings_add_words(arena, &words, (const char *[]){"--in", *folder, NULL});
    VEC_EACH (grant, &grants) {
        strings_printf(arena, &words, "--%s", grant_kind_name(grant->kind));
        VEC_PUSH(arena, &words, grant->value);
    }
    if (is_rehearsal && text_equal(receipt->name, "-c"))
        strings_add_words(arena, &words, (const char *[]){"-c", receipt->source.data, NULL});
    else
        VEC_PUSH(arena, &words, access(receipt->name, F_OK) == 0 ? receipt->name : "FILE");
    if (receipt->inputs.args.len)
        VEC_PUSH(arena, &words, "--");
    strings_add_all(arena, &words, &receipt->inputs.args);
    return words;
}

static void print_other_runs(Arena *arena, const Record *record)
{
    const Rehearsed *rehearsed = record->receipt.rehearsal;
    bool lacks_package = false;
    VEC_EACH (grant, &rehearsed->needed)
        lacks_package |= grant->kind == GRANT_WITH;
    Strings words = lacks_package ? words_to_try(arena, &record->receipt) : (Strings){0};
    if (words.len) {
        output_field("",
                     "Models invent package names, and others register them. If you know these:");
        output_command(text_shell_line(arena, &words));
    } else if (rehearsed->run_line && record->applied.state != APPLY_DONE) {
        output_field("", "Or run it for real, with no review and no undo:");
        output_command(rehearsed->run_line);
    }
}

static void print_next_step(Arena *arena, const Record *record)
{
    const char *id = wording_short_id(arena, record->receipt.id);
    const Refusal *refusal = decision_refusal(record, NULL);
    if (record->receipt.verdict == VERDICT_BLOCKED) {
        Strings words = words_to_try(arena, &record->receipt);
        output_field("Next", "BLOCKED code cannot be approved. %s",
                     words.len ? "This shows what it would do:" : "Rewrite it, and check again.");
        if (words.len)
            output_command(text_shell_line(arena, &words));
    } else if (refusal) {
        output_field("Next", "It cannot be approved: %s.", refusal->reason);
    } else if (record->receipt.kind == RECEIPT_REHEARSAL) {
        print_rehearsal_step(arena, record, id);
        print_other_runs(arena, record);
    } else if (record->decision.state == DECISION_APPROVED) {
        bool free_to_go = !release_refusal(record);
        if (free_to_go)
            output_field_exact("Next", "To use it: cagecheck release %s -o FILE", id);
        output_field_exact(free_to_go ? "" : "Next", "To revoke the approval: cagecheck reject %s",
                           id);
    } else if (decision_needs_note(record)) {
        output_field_exact("Next", "A person reads it: cagecheck show %s --source", id);
        output_field_exact("", "and decides: cagecheck approve %s --note WHY", id);
    } else {
        output_field_exact("Next", "A person approves it: cagecheck approve %s", id);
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

static void print_numbered(const char *text)
{
    Bytes rest = bytes_of(text), line;
    for (size_t number = 1; line_next(&rest, &line); number++) {
        output_text(STYLE_FAINT, "%*zu ", FIELD_COLUMN - 1, number);
        quote(line);
    }
}

void receipt_text_source(const Receipt *receipt)
{
    AUTO_ARENA Arena arena = {0};
    output_field("Source", "%s",
                 receipt->source_masked ? "with its secrets masked" : receipt->name);
    print_numbered(wording_source(&arena, receipt->source));
    for (size_t at = 0; receipt->answer && at < receipt->answer->blocks.len; at++) {
        const AnswerBlock *block = &receipt->answer->blocks.items[at];
        if (block->use == USE_PROGRAM)
            continue;
        output_field(arena_printf(&arena, "Block %d", block->number), "%s: %s",
                     answer_wording_what(&arena, block), answer_wording_use(block));
        print_numbered(block->text);
    }
    if (receipt->prose && strpbrk(receipt->prose, " \t"))
        print_quoted(&(Section){.label = "Prose", .lines = {(const char *[]){receipt->prose}, 1}},
                     NULL);
}
