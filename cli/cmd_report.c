#include "app/report.h"
#include "cli/filters.h"

static Status run(const Args *args, Error *error)
{
    HistoryFilter period = {0};
    if (!args_either(args, "json", "csv", error) || !filters_read(args, &period, error))
        return STATUS_FAILED;
    ReportRequest request = {args_has(args, "json")  ? REPORT_JSON
                             : args_has(args, "csv") ? REPORT_CSV
                                                     : REPORT_MARKDOWN,
                             period.since, period.until, ZONE_UTC};
    return report_write(args->db, request, stdout, error) ? STATUS_YES : STATUS_FAILED;
}

const Command cmd_report = {
    .name = "report",
    .summary = "Sum up a period for a security review, as Markdown",
    .details = "It has the verdicts by day, the commonest rules, targets, agents and repositories, "
               "what has waited longest, every approved hold with its note, and the chain's head.",
    .options = OPTIONS(OPTION_FROM, OPTION_TO, {"json", NULL, "print one JSON object"},
                       {"csv", NULL, "print one CSV table"}),
    .needs = NEEDS_TO_READ,
    .run = run,
};
