/* Writes a report to a new file. */
#include "app/report.h"

#include "app/query.h"
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "tui/views/history/state.h"
#include "tui/widgets/prompt.h"

static bool write_report(Console *console, void *line, const char *typed, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    HistoryFilter days = {0};
    Db *db = console_db(console, error);
    if (!db || !query_read(&arena, line, ZONE_LOCAL, &days, error))
        return false;
    ReportRequest request = {text_ends(typed, ".json")  ? REPORT_JSON
                             : text_ends(typed, ".csv") ? REPORT_CSV
                                                        : REPORT_MARKDOWN,
                             days.since, days.until, ZONE_LOCAL};
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *out = mem_require(open_memstream(&text, &size));
    bool whole = report_write(db, request, out, error);
    if (fclose(out) != 0)
        return error_set(error, "cannot make the report: %m");
    const char *path = places_absolute(&arena, console->policy.places.home, typed);
    if (!whole || !file_save(path, (Bytes){text, size}, file_usual_mode(), false, error))
        return false;
    console_notify(console, ROLE_NOTICE, "wrote the report to %s", path);
    return true;
}

void history_ask_report(Console *console, const char *line)
{
    AUTO_ERROR Error shown_on_writing = {0};
    HistoryFilter days = {0};
    Dialog *dialog = prompt_open(console, "Write a report", "Path", "Write", write_report, NULL);
    dialog->context = arena_strdup(&dialog->arena, line);
    (void)query_read(&dialog->arena, line, ZONE_LOCAL, &days, &shown_on_writing);
    pager_begin(&dialog->body, 0, ROLE_TEXT,
                "It covers %s, whatever the other filters. It is Markdown, unless its name ends "
                "in .csv or .json.",
                days.since || days.until ? "the days that are shown" : "the whole record");
    prompt_prepare(dialog, PROMPT_FILE, "cagecheck-report.md");
}
