#include "app/report.h"

#include "app/history.h"
#include "app/report_format.h"
#include "db/chain.h"
#include "db/waiting.h"
#include "engine/base/clock.h"

enum { MOST_NAMES = 20, MOST_WAITING = 10, STRETCH_MS = 20 };

typedef struct {
    Report report;
    const ReportWriter *writer;
} Writing;

bool report_longest_waiting(Db *db, HistoryFilter filter, size_t most, Arena *arena,
                            HistoryPage *rows, Error *error)
{
    filter.since = filter.until = NULL;
    filter.before = 0;
    filter.queue = filter.oldest_first = true;
    return history_list(db, &filter, most, arena, rows, error);
}

/* All that it says is as of this head, whatever is recorded meanwhile. */
static bool gather(Db *db, Report *report, Arena *arena, Error *error)
{
    const StoredLink *head;
    if (!db_head(db, &report->records, error) ||
        !chain_read_next(db, report->records - 1, arena, &head, error))
        return false;
    report->head = head && report->records ? head->hash : NULL;
    report->overview.filter = (HistoryFilter){
        .since = report->since, .until = report->until, .before = report->records + 1};
    while (!report->overview.is_whole)
        if (!overview_count(db, &report->overview, STRETCH_MS, error))
            return false;
    for (Facet facet = 0; facet < FACET_COUNT; facet++)
        report->top[facet] = overview_top(&report->overview, facet, MOST_NAMES, arena);
    return waiting_count(db, QUEUE_WHOLE, &report->waiting, error) &&
           report_longest_waiting(db, (HistoryFilter){0}, MOST_WAITING, arena, &report->longest,
                                  error);
}

static bool add_hold(const HistoryRow *row, Arena *arena, void *context)
{
    Writing *writing = context;
    writing->writer->add_hold(&writing->report, row, arena);
    writing->report.holds++;
    return !ferror(writing->report.out);
}

bool report_write(Db *db, ReportRequest request, FILE *out, Error *error)
{
    static const ReportWriter *const writers[] = {&report_markdown, &report_csv, &report_json};
    AUTO_ARENA Arena arena = {0};
    Writing writing = {
        {out, request.since, request.until, clock_now_text(&arena), .overview.zone = request.zone},
        writers[request.format]};
    Report *report = &writing.report;
    bool ok = gather(db, report, &arena, error);
    if (ok)
        writing.writer->begin(report, &arena);
    overview_free(&report->overview);
    HistoryFilter holds = {.since = request.since,
                           .until = request.until,
                           .approved_holds = true,
                           .events = true,
                           .before = report->records + 1,
                           .oldest_first = true};
    if (!ok || !history_each(db, holds, SIZE_MAX, add_hold, &writing, error))
        return false;
    fputs(report->holds ? writing.writer->end : writing.writer->end_of_none, out);
    return true;
}
