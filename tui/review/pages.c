#include "tui/review/pages.h"

#include "app/record.h"
#include "engine/base/text.h"
#include "engine/receipt/wording.h"
#include "engine/workspace/origin.h"
#include "tui/review/command_pages.h"
#include "tui/term/glyph.h"
#include "tui/widgets/source.h"

#include <inttypes.h>
enum { LABEL_WIDTH = 11, DETAIL_INDENT = 2 };

static void field(Pager *pager, const char *label, const char *value)
{
    if (!value || !*value)
        return;
    pager_paragraph(pager, LABEL_WIDTH);
    pager_printf(pager, ROLE_MUTED, "%-*s", LABEL_WIDTH, label);
    pager_add(pager, ROLE_TEXT, value);
}

void pages_write_event(const HistoryRow *row, Pager *pager)
{
    AUTO_ARENA Arena arena = {0};
    AgentName agent;
    bool is_agents = agent_origin_read(&arena, row->origin, &agent);
    field(pager, "What", row->state);
    field(pager, "Rule", row->rules);
    field(pager, is_agents ? "Branch" : "By", is_agents ? agent.branch : row->origin);
    field(pager, "Repository", is_agents ? agent.repo : NULL);
    field(pager, "Time", row->at);
    /* The agent chooses how long these are, so they cannot push the rest out of sight. */
    field(pager, "Detail", row->title);
    field(pager,
          text_equal(row->state, "start") ? "Command"
          : text_equal(row->state, "end") ? "Outcome"
                                          : "Target",
          row->name);
}

static void bullet(Pager *pager, Action action, const char *text)
{
    pager_paragraph(pager, DETAIL_INDENT);
    pager_printf(pager, source_mark_role(action), "%s ", source_mark_glyph(action));
    pager_add(pager, ROLE_TEXT, text);
}

static const char *rough_size(Arena *arena, uint64_t bytes)
{
    enum { KIB = 1024, MB = 1024 * 1024 };
    uint64_t unit = bytes >= 10 * MB ? MB : bytes >= 10 * KIB ? KIB : 1;
    return text_size(arena, (bytes + unit / 2) / unit * unit);
}

void pages_write_cautions(const Record *record, Pager *pager)
{
    AUTO_ARENA Arena arena = {0};
    if (record->blocked_earlier && record->receipt.verdict != VERDICT_BLOCKED)
        bullet(pager, ACTION_HOLD,
               arena_printf(&arena, "An earlier check, %s, blocked these same bytes.",
                            wording_short_id(&arena, record->blocked_earlier)));
    if (record->earlier.state != DECISION_NONE)
        bullet(pager, ACTION_NOTE,
               arena_printf(&arena, "Before this check, these bytes were %s",
                            decision_text(&arena, &record->earlier)));
    Strings coverage = wording_coverage(&arena, &record->receipt);
    VEC_EACH (sentence, &coverage)
        bullet(pager, ACTION_NOTE, *sentence);
}

static void write_finding(const WordedFinding *worded, Pager *pager)
{
    const Finding *finding = worded->finding;
    const Rule *rule = rule_get(finding->rule);
    pager_paragraph(pager, DETAIL_INDENT);
    pager_printf(pager, source_mark_role(finding->action), "%s ",
                 source_mark_glyph(finding->action));
    pager_add(pager, ROLE_STRONG, rule->id);
    if (worded->place)
        pager_printf(pager, ROLE_TEXT, "   %s", worded->place);
    if (finding->target)
        pager_printf(pager, ROLE_ACCENT, "   %s", finding->target);
    pager_printf(pager, ROLE_MUTED, "   seen by %s", worded->seen_by);

    pager_lines(pager, DETAIL_INDENT, ROLE_TEXT, finding->message);
    /* An exception's message need not end as a sentence does. */
    pager_printf(pager, ROLE_TEXT, "%s %s",
                 text_ends(finding->message, ".") || text_ends(finding->message, "?") ? "" : ".",
                 rule->alternative);
    if (finding->policy_line) {
        pager_lines(pager, DETAIL_INDENT, ROLE_MUTED, "To hold it instead, add to the policy:");
        pager_lines(pager, 2 * DETAIL_INDENT, ROLE_MUTED, finding->policy_line);
    }
}

static void write_findings(Arena *arena, const Record *record, Pager *pager)
{
    const Receipt *receipt = &record->receipt;
    WordedFindings findings = wording_findings(arena, receipt);
    if (!findings.len) {
        pager_printf(pager, ROLE_PASSED, "%s ", glyph(GLYPH_PASS));
        pager_add(pager, ROLE_TEXT, "Nothing blocks or holds this code.");
    }
    VEC_EACH (worded, &findings) {
        pager_begin_item(pager);
        write_finding(worded, pager);
        pager_end_item(pager);
    }
    if (receipt->findings_omitted)
        bullet(pager, ACTION_NOTE,
               arena_printf(arena, "%zu more of the same kinds are left out.",
                            receipt->findings_omitted));
    pages_write_cautions(record, pager);
    pager_lines(pager, DETAIL_INDENT, ROLE_MUTED, "Replay: ");
    pager_add(pager, ROLE_TEXT, wording_replay(arena, receipt));
}

static void write_output(Arena *arena, const Record *record, Pager *pager)
{
    const Run *run = record->receipt.run;
    if (!run) {
        pager_sentence(pager, 0, ROLE_MUTED, wording_outcome(arena, &record->receipt));
        return;
    }
    if (*run->out)
        pager_lines(pager, 0, ROLE_TEXT, run->out);
    if (*run->err) {
        pager_lines(pager, 0, ROLE_MUTED, "Standard error:");
        pager_lines(pager, 0, ROLE_TEXT, run->err);
    }
    if (!*run->out && !*run->err)
        pager_lines(pager, 0, ROLE_MUTED, "It printed nothing.");
}

static void write_file(Arena *arena, Pager *pager, const char *name, uint64_t size)
{
    pager_paragraph(pager, LABEL_WIDTH + 3);
    pager_printf(pager, ROLE_MUTED, "%*s   ", LABEL_WIDTH, rough_size(arena, size));
    pager_add(pager, ROLE_TEXT, name);
}

static void write_files(Arena *arena, const Record *record, Pager *pager)
{
    const Receipt *receipt = &record->receipt;
    if (!receipt->run) {
        pager_sentence(pager, 0, ROLE_MUTED, wording_outcome(arena, receipt));
    } else if (!receipt->run->files.len) {
        pager_lines(pager, 0, ROLE_MUTED, "It left no files.");
    } else {
        pager_lines(pager, 0, ROLE_STRONG, "Written. In a real folder it would overwrite these:");
        VEC_EACH (file, &receipt->run->files)
            write_file(arena, pager, file->name, file->size);
    }
    if (receipt->inputs.files.len)
        pager_lines(pager, 0, ROLE_STRONG, "Given as input:");
    VEC_EACH (file, &receipt->inputs.files)
        write_file(arena, pager, file->name, file->content.size);
}

static void write_cage(Arena *arena, const Record *record, Pager *pager)
{
    const Receipt *receipt = &record->receipt;
    const Run *run = receipt->run;
    const Limits *limits = &receipt->limits;
    field(pager, "Outcome", wording_outcome(arena, receipt));
    if (run) {
        field(pager, "Cage", wording_cage(arena, receipt));
        if (run->self_test.len)
            field(pager, "Self-test",
                  arena_printf(arena, "refused: %s", text_join_all(arena, &run->self_test, ", ")));
        field(pager, "Used",
              arena_printf(arena, "%" PRId64 " ms, %s of memory", run->ms,
                           rough_size(arena, run->peak_memory)));
        field(pager, "Probes", wording_probes(arena, receipt));
    }
    field(pager, "Limits",
          arena_printf(arena, "%g s, %s of memory, %s a file, %s of output",
                       (double)limits->time_ms / 1000, text_size(arena, limits->memory),
                       text_size(arena, limits->file_size), text_size(arena, limits->output)));
    field(pager, "Policy",
          arena_printf(arena, "%s (%s)", receipt->policy_name,
                       receipt->policy_path ? receipt->policy_path : "built in"));
    field(pager, "Intake", text_join_all(arena, &receipt->intake, " "));
    field(pager, "Checked", arena_printf(arena, "%s, from %s", receipt->at, receipt->origin));
    field(pager, "Decision", decision_text(arena, &record->decision));
    field(pager, "Release", release_condition_text(arena, record));
    field(pager, "Released", release_text(arena, record));
    field(pager, "SHA-256", receipt->sha256);
    field(pager, "Replay", wording_replay(arena, receipt));
}

static const struct {
    const char *name;
    void (*write)(Arena *arena, const Record *record, Pager *pager);
} pages[PAGE_COUNT] = {
    [PAGE_FINDINGS] = {"Findings", write_findings},
    [PAGE_OUTPUT] = {"Output", write_output},
    [PAGE_FILES] = {"Files", write_files},
    [PAGE_CAGE] = {"Cage", write_cage},
};

const char *pages_name(Page page, const Record *record)
{
    return verdict_is_command(record->receipt.verdict) ? command_pages_name(page)
                                                       : pages[page].name;
}

void pages_write(Page page, const Record *record, Pager *pager)
{
    AUTO_ARENA Arena arena = {0};
    if (record->erased)
        pager_lines(pager, 0, ROLE_MUTED, "This receipt's text was erased.");
    else if (record->receipt.command)
        command_pages_write(page, &record->receipt, pager);
    else
        pages[page].write(&arena, record, pager);
}
