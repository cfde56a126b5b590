#include "tui/review/pages.h"

#include "engine/base/text.h"
#include "engine/workspace/agent_origin.h"
#include "tui/console.h"
#include "tui/term/glyph.h"
#include "tui/widgets/source.h"

enum { LABEL_WIDTH = 11, DETAIL_INDENT = 2 };

static void field(Pager *pager, const char *label, const char *value)
{
    if (!value || !*value)
        return;
    pager_begin(pager, LABEL_WIDTH, ROLE_MUTED, "%-*s", LABEL_WIDTH, label);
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
    const char *label = text_equal(row->state, "end") ? "Outcome" : "Target";
    field(pager, text_equal(row->state, "start") ? "Command" : label, row->name);
}

static void bullet(Pager *pager, Action action, const char *text)
{
    pager_begin(pager, DETAIL_INDENT, source_mark_role(action), "%s ", source_mark_glyph(action));
    pager_add(pager, ROLE_TEXT, text);
}

/* Warnings come first, since rows are scarce. */
static void write_cautions(const Description *description, Pager *pager)
{
    static const struct {
        SectionTopic topic;
        Action mark;
        const char *lead;
    } cautions[] = {{TOPIC_WARNING, ACTION_HOLD, ""},
                    {TOPIC_OMITTED, ACTION_NOTE, ""},
                    {TOPIC_EARLIER, ACTION_NOTE, "Before this check, these bytes were "},
                    {TOPIC_SCOPE, ACTION_NOTE, ""}};
    for (size_t at = 0; at < ARRAY_LEN(cautions); at++)
        VEC_EACH (section, &description->sections)
            if (section->topic == cautions[at].topic)
                VEC_EACH (line, &section->lines)
                    bullet(
                        pager, cautions[at].mark,
                        section->form == LINES_EXACT
                            ? arena_printf(description->arena, "%s %s", section->label, *line)
                            : arena_printf(description->arena, "%s%s", cautions[at].lead, *line));
}

void pages_write_cautions(const Record *record, Pager *pager)
{
    AUTO_ARENA Arena arena = {0};
    Description description = record_describe(&arena, record, console_terms, SIZE_MAX);
    write_cautions(&description, pager);
}

void pages_write_headline(const WordedFinding *worded, Pager *pager)
{
    const Finding *finding = worded->finding;
    bullet(pager, finding->action, "");
    pager_add(pager, ROLE_STRONG, rule_get(finding->rule)->id);
    if (worded->place)
        pager_printf(pager, ROLE_TEXT, "   %s", worded->place);
    if (finding->target)
        pager_printf(pager, ROLE_ACCENT, "   %s", finding->target);
}

static void write_finding(const WordedFinding *worded, Pager *pager)
{
    const Finding *finding = worded->finding;
    size_t first = pager->paragraphs.len;
    pages_write_headline(worded, pager);
    pager_printf(pager, ROLE_MUTED, "   seen by %s", worded->seen_by);

    if (!worded->repeats || !text_equal(worded->why, rule_get(finding->rule)->message))
        pager_lines(pager, DETAIL_INDENT, ROLE_TEXT, worded->why);
    /* An exception's message need not end as a sentence does. */
    if (!worded->repeats)
        pager_printf(pager, ROLE_TEXT, "%s %s",
                     text_ends(worded->why, ".") || text_ends(worded->why, "?") ? "" : ".",
                     worded->instead);
    if (worded->policy_line) {
        pager_lines(pager, DETAIL_INDENT, ROLE_MUTED, "To hold it instead, add to the policy:");
        pager_lines(pager, 2 * DETAIL_INDENT, ROLE_MUTED, worded->policy_line);
    }
    pager_make_item(pager, first);
}

typedef struct {
    const Receipt *receipt;
    const Description *description;
    Pager *pager;
} Sheet;

static void write_outcome(const Sheet *sheet)
{
    pager_sentence(sheet->pager, ROLE_MUTED, sheet->description->sections.items[0].lines.items[0]);
}

static void write_findings(const Sheet *sheet)
{
    Pager *pager = sheet->pager;
    if (sheet->receipt->kind == RECEIPT_ERASED) {
        write_outcome(sheet);
    } else if (!sheet->description->findings.len) {
        pager_printf(pager, ROLE_PASSED, "%s ", glyph(GLYPH_PASS));
        pager_add(pager, ROLE_TEXT, "Nothing blocks or holds this code.");
    }
    VEC_EACH (worded, &sheet->description->findings)
        write_finding(worded, pager);
    write_cautions(sheet->description, pager);
}

static void write_no_output(const Sheet *sheet)
{
    const Run *run = sheet->receipt->run;
    if (!run)
        write_outcome(sheet);
    else if (!*run->out && !*run->err)
        pager_lines(sheet->pager, 0, ROLE_MUTED, "It printed nothing.");
}

static void write_file(const Sheet *sheet, const char *name, uint64_t size)
{
    pager_begin(sheet->pager, LABEL_WIDTH + 3, ROLE_MUTED, "%*s   ", LABEL_WIDTH,
                wording_rough_size(sheet->description->arena, size));
    pager_add(sheet->pager, ROLE_TEXT, name);
}

/* A table of all the files, of which the description names the first. */
static void write_files(const Sheet *sheet)
{
    const Receipt *receipt = sheet->receipt;
    Pager *pager = sheet->pager;
    if (!receipt->run) {
        write_outcome(sheet);
    } else if (!receipt->run->files.len) {
        pager_lines(pager, 0, ROLE_MUTED, "It left no files.");
    } else {
        pager_lines(pager, 0, ROLE_STRONG, "Written. In a real folder it would overwrite these:");
        VEC_EACH (file, &receipt->run->files)
            write_file(sheet, file->name, file->size);
    }
    if (receipt->inputs.files.len)
        pager_lines(pager, 0, ROLE_STRONG, "Given as input:");
    VEC_EACH (file, &receipt->inputs.files)
        write_file(sheet, file->name, file->content.size);
}

/* The page's name stands for the label of standard output. */
static void as_quotation(const Sheet *sheet, const Section *section)
{
    if (section->lines.items[0] == sheet->receipt->run->err)
        pager_lines(sheet->pager, 0, ROLE_MUTED, "Standard error:");
    pager_lines(sheet->pager, 0, ROLE_TEXT, section->lines.items[0]);
}

static void as_field(const Sheet *sheet, const Section *section)
{
    field(sheet->pager, section->label,
          text_join_all(sheet->description->arena, &section->lines, " "));
}

/* Rows are scarce, so one sentence follows its heading. */
static void as_list(const Sheet *sheet, const Section *section)
{
    Pager *pager = sheet->pager;
    pager_begin(pager, DETAIL_INDENT, ROLE_STRONG, "%s: ", section->label);
    VEC_EACH (line, &section->lines) {
        if (section->form != LINES_PROSE || section->lines.len > 1)
            pager_begin(pager, 2 * DETAIL_INDENT, ROLE_TEXT, "%*s", DETAIL_INDENT, "");
        pager_add(pager, ROLE_TEXT, *line);
    }
}

static void as_change(const Sheet *sheet, const Section *section)
{
    Pager *pager = sheet->pager;
    Arena *arena = sheet->description->arena;
    const int indent = LABEL_WIDTH;
    if (section->form == LINES_PROSE) {
        as_field(sheet, section);
        return;
    }
    bool is_text = section->form == LINES_DIFF || section->form == LINES_QUOTED;
    Strings lines =
        is_text ? text_split(arena, bytes_of(section->lines.items[0]), '\n') : section->lines;
    VEC_EACH (line, &lines) {
        int sign = section->form == LINES_DIFF ? (unsigned char)**line : ' ';
        pager_paragraph(pager, indent + DETAIL_INDENT);
        if (section->form == LINES_CHANGE && line == lines.items)
            pager_printf(pager, section->is_held ? ROLE_HELD : ROLE_STRONG, "%s %-*s",
                         section->is_held ? glyph(GLYPH_HOLD) : " ", indent - 2, section->label);
        else
            pager_printf(pager, ROLE_MUTED, "%*s%s", indent, "", is_text ? "| " : "  ");
        Role plain = sign == ' ' ? ROLE_TEXT : ROLE_MUTED;
        pager_add(pager, sign == '+' ? ROLE_PASSED : sign == '-' ? ROLE_BLOCKED : plain, *line);
    }
}

typedef struct {
    const char *name;
    void (*start)(const Sheet *sheet); /* or NULL */
    TopicSet topics;                   /* of the sections that follow */
    void (*write)(const Sheet *sheet, const Section *section);
} PagePlan;

enum { ADVICE, REFUSALS, BOUNDARY, SELF_TEST };

/* The last page has whatever no other shows. */
static const PagePlan *plan_of(Page page, const Receipt *receipt)
{
    enum {
        CHECK_PAGED = TOPIC_BIT(TOPIC_WARNING) | TOPIC_BIT(TOPIC_OMITTED) |
                      TOPIC_BIT(TOPIC_EARLIER) | TOPIC_BIT(TOPIC_SCOPE) | TOPIC_BIT(TOPIC_OUTPUT) |
                      TOPIC_BIT(TOPIC_CHANGES) | TOPIC_BIT(TOPIC_NETWORK),
        ADVISED = TOPIC_BIT(TOPIC_OUTCOME) | TOPIC_BIT(TOPIC_ADVICE),
        COMMAND_PAGED = ADVISED | TOPIC_BIT(TOPIC_REFUSALS) | TOPIC_BIT(TOPIC_BOUNDARY),
    };
    static const PagePlan check[PAGE_COUNT] = {
        [PAGE_FINDINGS] = {"Findings", write_findings},
        [PAGE_OUTPUT] = {"Output", write_no_output, TOPIC_BIT(TOPIC_OUTPUT), as_quotation},
        [PAGE_FILES] = {"Files", write_files},
        [PAGE_CAGE] = {"Cage", NULL, ~(TopicSet)CHECK_PAGED, as_field},
        [PAGE_NETWORK] = {"Network", NULL, TOPIC_BIT(TOPIC_NETWORK), as_change},
    };
    static const PagePlan command[PAGE_COUNT] = {
        [ADVICE] = {"Advice", NULL, ADVISED, as_list},
        [REFUSALS] = {"Refusals", NULL, TOPIC_BIT(TOPIC_REFUSALS), as_list},
        [BOUNDARY] = {"Boundary", NULL, TOPIC_BIT(TOPIC_BOUNDARY), as_list},
        [SELF_TEST] = {"Self-test", NULL, ~(TopicSet)COMMAND_PAGED, as_list},
    };
    static const PagePlan changes = {"Changes", NULL, TOPIC_BIT(TOPIC_CHANGES), as_change};
    if (receipt->kind == RECEIPT_REHEARSAL && page == PAGE_FILES)
        return &changes;
    return verdict_is_command(receipt->verdict) ? &command[page] : &check[page];
}

int pages_count(const Receipt *receipt)
{
    return receipt->kind == RECEIPT_REHEARSAL && receipt->run &&
                   grant_any_host(&receipt->rehearsal->grants)
               ? PAGE_COUNT
               : PAGE_NETWORK;
}

const char *pages_name(Page page, const Receipt *receipt)
{
    return plan_of(page, receipt)->name;
}

bool pages_is_among_changes(const Finding *finding)
{
    return finding->action == ACTION_HOLD &&
           (finding->rule == RULE_DATA_LOSS || finding->rule == RULE_RUNS_LATER);
}

Page pages_first(const Receipt *receipt, const WordedFindings *findings)
{
    bool is_told = receipt->kind == RECEIPT_REHEARSAL &&
                   (rehearsed_count(receipt->rehearsal) || receipt->rehearsal->pictures.len);
    VEC_EACH (worded, findings)
        is_told &=
            worded->finding->action == ACTION_NOTE || pages_is_among_changes(worded->finding);
    if (is_told || (receipt_branch(receipt) && rehearsed_count(receipt->rehearsal)))
        return PAGE_FILES;
    bool only_unsent = findings->len && pages_count(receipt) == PAGE_COUNT;
    VEC_EACH (worded, findings)
        only_unsent &= worded->finding->rule == RULE_REQUEST_UNSENT;
    if (only_unsent && receipt->rehearsal->traffic.requests.len)
        return PAGE_NETWORK;
    if (receipt->kind != RECEIPT_COMMAND)
        return findings->len ? PAGE_FINDINGS : PAGE_OUTPUT;
    const CommandRun *command = receipt->command;
    return (Page)(command->refusals.len || command->runs_later.len ? REFUSALS : ADVICE);
}

void pages_write(Page page, const Receipt *receipt, const Description *description, Pager *pager)
{
    const PagePlan *plan = plan_of(page, receipt);
    const Sheet sheet = {receipt, description, pager};
    if (plan->start)
        plan->start(&sheet);
    VEC_EACH (section, &description->sections)
        if (plan->topics & TOPIC_BIT(section->topic))
            plan->write(&sheet, section);
    if (!pager->text.size)
        write_outcome(&sheet);
}
