#include "engine/receipt/description.h"

#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "engine/receipt/answer_wording.h"
#include "engine/receipt/branch_wording.h"
#include "engine/receipt/check_wording.h"
#include "engine/receipt/command_wording.h"
#include "engine/receipt/grant_wording.h"

#include <inttypes.h>

/* Findings under one rule that a brief report repeats from the summary of changes. */
enum { MOST_OF_CHANGES = 2 };

void description_add(Description *description, Section section, const char *line)
{
    sections_add(description->arena, &description->sections, section, line);
}

static void add_lines(Description *description, Section section)
{
    description_add(description, section, NULL);
}

PRINTF_LIKE(4)
static void say(Description *description, SectionTopic topic, const char *label, const char *format,
                ...)
{
    AUTO_FORMATTED(line, format);
    description_add(description, (Section){topic, label},
                    arena_strdup(description->arena, buf_text(&line)));
}

static void add_findings(Description *description, const Receipt *receipt, RemedyTerms terms,
                         size_t most)
{
    Arena *arena = description->arena;
    WordedFindings *findings = &description->findings;
    *findings = wording_findings(arena, receipt, terms);
    description->counts = wording_counts(arena, findings);
    say(description, TOPIC_OUTCOME, "Outcome", "%s", check_wording_outcome(arena, receipt));
    size_t count = findings->len, of_changes[RULE_COUNT] = {0};
    findings->len = 0;
    for (size_t at = 0; at < count && findings->len < most; at++) {
        RuleId rule = findings->items[at].finding->rule;
        bool is_in_summary = receipt->kind == RECEIPT_REHEARSAL &&
                             (rule == RULE_DATA_LOSS || rule == RULE_RUNS_LATER);
        if (!is_in_summary || most == SIZE_MAX || ++of_changes[rule] <= MOST_OF_CHANGES)
            findings->items[findings->len++] = findings->items[at];
    }
    if (findings->len < count)
        say(description, TOPIC_OMITTED, "More", "%zu more: cagecheck show %s",
            count - findings->len, wording_short_id(arena, receipt->id));
    if (receipt->findings_omitted)
        say(description, TOPIC_OMITTED, "More",
            "At least %zu more under the same rules were not kept.", receipt->findings_omitted);
}

static void add_answer(Description *description, const Receipt *receipt, bool is_brief)
{
    enum { BRIEF_BLOCKS = 20 };
    Arena *arena = description->arena;
    const ChatAnswer *answer = receipt->answer;
    if (!receipt_branch(receipt))
        description_add(description, (Section){TOPIC_INTAKE, "Answer"}, receipt->title);
    size_t count = answer ? answer->blocks.len : 0, listed = is_brief ? BRIEF_BLOCKS : count;
    for (size_t at = 0; at < count && at < listed; at++) {
        const AnswerBlock *block = &answer->blocks.items[at];
        say(description, TOPIC_INTAKE, arena_printf(arena, "Block %d", block->number), "%s: %s",
            answer_wording_what(arena, block), answer_wording_use(block));
    }
    if (listed < count)
        say(description, TOPIC_INTAKE, "Blocks", "%zu more: cagecheck show %s", count - listed,
            wording_short_id(arena, text_or_empty(receipt->id)));
    if (receipt->packages.len)
        description_add(description, (Section){TOPIC_INTAKE, "Packages"},
                        text_join_all(arena, &receipt->packages, ", "));
}

static void add_scope(Description *description, const Receipt *receipt, RemedyTerms terms,
                      size_t most)
{
    Arena *arena = description->arena;
    Strings all = {0};
    answer_wording_scope(arena, &all, receipt, terms);
    check_wording_scope(arena, &all, receipt, terms);
    add_answer(description, receipt, most != SIZE_MAX);
    add_lines(description, (Section){TOPIC_INTAKE, "Intake", .lines = receipt->intake});
    description_add(description, (Section){TOPIC_SETTING, "Inputs"},
                    check_wording_inputs(arena, &receipt->inputs));
    add_lines(description, (Section){TOPIC_SCOPE, "Scope", .lines = all});
}

static void add_cage(Description *description, const Receipt *receipt)
{
    const Run *run = receipt->run;
    Arena *arena = description->arena;
    say(description, TOPIC_SETTING, "Cage", "%s%s", text_join_all(arena, &run->layers, ", "),
        *run->python_version
            ? arena_printf(arena, "; Python %s (%s)", run->python_version, run->python)
            : "");
    if (run->self_test.len)
        say(description, TOPIC_DETAIL, "Self-test", "refused: %s",
            text_join_all(arena, &run->self_test, ", "));
    /* A short rehearsal ends before its memory is first measured. */
    say(description, TOPIC_DETAIL, "Used", "%" PRId64 " ms%s", run->ms,
        run->peak_memory || receipt->kind != RECEIPT_REHEARSAL
            ? arena_printf(arena, ", %s of memory", wording_rough_size(arena, run->peak_memory))
            : "");
}

static void add_setting(Description *description, const Receipt *receipt, RemedyTerms terms)
{
    Arena *arena = description->arena;
    const Limits *limits = &receipt->limits;
    description_add(description, (Section){TOPIC_SETTING, "Probes"},
                    check_wording_probes(arena, receipt));
    if (receipt->run)
        add_cage(description, receipt);
    if (receipt->kind == RECEIPT_REHEARSAL && receipt->run)
        say(description, TOPIC_DETAIL, "Tracing",
            "Its processes were traced, so debuggers and LeakSanitizer did not work in them.");
    if (receipt->kind == RECEIPT_REHEARSAL)
        description_add(description, (Section){TOPIC_DETAIL, "Manifest", LINES_EXACT},
                        receipt->rehearsal->manifest);
    say(description, TOPIC_DETAIL, "Limits", "%g s, %s of memory, %s a file, %s of output",
        (double)limits->time_ms / 1000, text_size(arena, limits->memory),
        text_size(arena, limits->file_size), text_size(arena, limits->output));
    say(description, TOPIC_SETTING, "Policy", "%s (%s)%s%s", receipt->policy_name,
        receipt->policy_path ? receipt->policy_path : "built in", receipt->observe ? ", " : "",
        receipt->observe ? remedy_term(REMEDY_OBSERVE, terms) : "");
}

/* A command's hash is of no file, so it is of no use to a reader. */
static void add_identity(Description *description, const Receipt *receipt)
{
    say(description, TOPIC_IDENTITY, "Receipt", "%s at %s, from %s", receipt->id,
        clock_shown(description->arena, receipt->at), receipt->origin);
    Arena *arena = description->arena;
    const Claim *claim = &receipt->claim;
    if (claim->agent)
        say(description, TOPIC_IDENTITY, "Agent", "%s%s%s, by its own account", claim->agent,
            claim->conversation ? " in conversation " : "", text_or_empty(claim->conversation));
    if (claim->purpose)
        say(description, TOPIC_IDENTITY, "Purpose", "the agent claims, unchecked: \"%s\"",
            claim->purpose);
    if (!text_equal(receipt->path, receipt->name))
        description_add(description, (Section){TOPIC_DETAIL, "File", LINES_EXACT}, receipt->path);
    if (receipt->repository)
        say(description, TOPIC_DETAIL, "Git", "%s%s", receipt->repository,
            receipt->commit ? arena_printf(arena, " at %.12s", receipt->commit) : "");
    if (!verdict_is_command(receipt->verdict))
        description_add(description, (Section){TOPIC_IDENTITY, "SHA-256", LINES_EXACT},
                        receipt->sha256);
}

static void add_changes(Description *description, const Receipt *receipt)
{
    Arena *arena = description->arena;
    const Rehearsed *rehearsed = receipt->rehearsal;
    say(description, TOPIC_CHANGES, "Changes", "%s, in %s", rehearsed->totals,
        text_join_all(arena, &rehearsed->folders, " and "));
    VEC_EACH (row, &rehearsed->summary) {
        Section section = {TOPIC_CHANGES, row->verb, LINES_CHANGE, .is_held = row->is_held};
        VEC_PUSH(arena, &section.lines, row->text);
        strings_add_all(arena, &section.lines, &row->details);
        add_lines(description, section);
        description_add(description, (Section){TOPIC_CHANGES, "", LINES_DIFF}, row->excerpt);
    }
    if (rehearsed->manifest && rehearsed_count(rehearsed))
        say(description, TOPIC_CHANGES, "In full", "cagecheck diff %s",
            wording_short_id(arena, receipt->id));
    VEC_EACH (picture, &rehearsed->pictures)
        description_add(description, (Section){TOPIC_CHANGES, "Picture", LINES_EXACT},
                        arena_printf(arena, "%s (%s)", picture->path, picture->form));
}

static void add_check(Description *description, const Receipt *receipt, RemedyTerms terms,
                      size_t most)
{
    Arena *arena = description->arena;
    const Run *run = receipt->run;
    if (run) {
        description_add(description, (Section){TOPIC_OUTPUT, "Output", LINES_QUOTED},
                        text_or_null(run->out));
        description_add(description, (Section){TOPIC_OUTPUT, "Stderr", LINES_QUOTED},
                        text_or_null(run->err));
    }
    if (receipt->kind == RECEIPT_REHEARSAL) {
        grant_wording_traffic(arena, &description->sections, receipt, most);
        add_changes(description, receipt);
        add_lines(description, grant_wording_list(arena, "Granted", &receipt->rehearsal->grants));
        if (receipt->rehearsal->installed.len)
            say(description, TOPIC_SCOPE, "Installed", "%s. Their code was not scanned.",
                text_some_of(description->arena, receipt->rehearsal->installed, most));
        add_lines(description, grant_wording_list(arena, "Needs", &receipt->rehearsal->needed));
    }
    if (receipt_branch(receipt))
        branch_wording_sections(arena, &description->sections, receipt, most != SIZE_MAX);
    add_scope(description, receipt, terms, most);
    add_setting(description, receipt, terms);
    add_identity(description, receipt);
    if (!receipt_branch(receipt))
        description_add(description, (Section){TOPIC_REPLAY, "Replay", LINES_EXACT},
                        arena_printf(arena, "%s%s", wording_replay(arena, receipt),
                                     receipt->source_masked ? " --source FILE" : ""));
}

Description description_make(Arena *arena, const Receipt *receipt, RemedyTerms terms, size_t most)
{
    Description description = {arena, receipt->name};
    switch (receipt->kind) {
    case RECEIPT_CHECK:
    case RECEIPT_REHEARSAL:
        add_findings(&description, receipt, terms, most);
        add_check(&description, receipt, terms, most);
        break;
    case RECEIPT_SCAN:
        add_findings(&description, receipt, terms, SIZE_MAX); /* no other command lists them */
        add_scope(&description, receipt, terms, SIZE_MAX);
        break;
    case RECEIPT_COMMAND:
        description.subject = receipt->source.data;
        for (CommandPart part = 0; part < COMMAND_PART_COUNT; part++)
            add_lines(&description, command_wording_part(arena, receipt->command, part, most));
        add_identity(&description, receipt);
        break;
    case RECEIPT_ERASED:
        say(&description, TOPIC_OUTCOME, "Outcome", "its %s were erased",
            verdict_is_command(receipt->verdict) ? "command, boundary and refusals"
                                                 : "source, findings and output");
        add_identity(&description, receipt);
        break;
    }
    return description;
}
