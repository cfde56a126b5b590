/* Text from the record stands only in code spans, and never in a table, whose bars part those. */
#include "app/history.h"
#include "app/report_format.h"
#include "engine/base/markdown.h"

#include <inttypes.h>

#define NONE "None.\n"

static const char *span(Arena *arena, const char *text)
{
    return markdown_span(arena, text, SIZE_MAX);
}

static void add_counts(FILE *out, const char *label, const uint64_t *verdicts)
{
    fprintf(out, "| %s |", label);
    for (Verdict each = VERDICT_PASSED; each < VERDICT_COUNT; each++)
        fprintf(out, " %" PRIu64 " |", verdicts[each]);
    fputc('\n', out);
}

static void add_verdicts(const Report *report)
{
    FILE *out = report->out;
    const Overview *overview = &report->overview;
    fprintf(out, "\n## Verdicts\n\n| Day (%s) |", overview->zone == ZONE_UTC ? "UTC" : "local");
    for (Verdict each = VERDICT_PASSED; each < VERDICT_COUNT; each++)
        fprintf(out, " %s |", verdict_name(each));
    fputs("\n| --- |", out);
    for (Verdict each = VERDICT_PASSED; each < VERDICT_COUNT; each++)
        fputs(" ---: |", out);
    fputc('\n', out);
    add_counts(out, "**All**", overview->verdicts);
    VEC_EACH (day, &overview->days)
        add_counts(out, day->day.name, day->verdicts);
    fputs("\nPASSED, HELD and BLOCKED are of code that was checked or rehearsed. The rest are of "
          "whole commands.\n",
          out);
}

static void add_facet(const Report *report, Facet facet, Arena *arena)
{
    FILE *out = report->out;
    uint64_t slack = report->overview.facets[facet].slack;
    fprintf(out, "\n## %s\n\n%s", overview_facets[facet].heading,
            report->top[facet].len ? "" : NONE);
    VEC_EACH (tally, &report->top[facet])
        fprintf(out, "- %s: %" PRIu64 "\n", span(arena, tally->name), tally->count);
    if (facet == FACET_AGENT && report->top[facet].len)
        fputs("\nAn agent's name is its own claim.\n", out);
    if (slack)
        fprintf(out, "\nThere are too many to count all, so each may be up to %" PRIu64 " more.\n",
                slack);
}

static const char *subject_of(Arena *arena, const HistoryRow *row)
{
    return arena_printf(arena, "%s, receipt %s%s%s",
                        span(arena, *row->path ? row->path : row->name), span(arena, row->receipt),
                        *row->rules ? ", held for " : "",
                        *row->rules ? span(arena, row->rules) : "");
}

static void begin(const Report *report, Arena *arena)
{
    FILE *out = report->out;
    fprintf(out, "# CageCheck report\n\n- Period: from %s to %s\n- Made: %s\n",
            report->since ? report->since : "the first record",
            report->until ? report->until : "now", report->made);
    if (report->head)
        fprintf(out,
                "- The chain's head, after %" PRId64
                " records: %s\n\n`cagecheck verify --head HEAD` "
                "shows that none of them was changed or cut off. This report does not.\n",
                report->records, span(arena, report->head));
    add_verdicts(report);
    for (Facet facet = 0; facet < FACET_COUNT; facet++)
        add_facet(report, facet, arena);
    fprintf(out, "\n## Waiting longest\n\nWaiting for review now, from any period: %zu.\n%s",
            report->waiting, report->longest.len ? "\n" : "");
    VEC_EACH (row, &report->longest)
        fprintf(out, "- Since %s: %s\n", span(arena, row->at), subject_of(arena, row));
    fputs("\n## Approved holds\n\n", out);
}

static void add_hold(const Report *report, const HistoryRow *row, Arena *arena)
{
    fprintf(report->out, "- %s\n  - Approved by %s at %s; now %s\n  - Note: %s\n",
            subject_of(arena, row), span(arena, row->origin), span(arena, row->at),
            history_approval_fate(row), *row->title ? span(arena, row->title) : "erased");
    if (*row->agent)
        fprintf(report->out, "  - Agent: %s\n", span(arena, row->agent));
}

const ReportWriter report_markdown = {begin, add_hold, "", NONE};
