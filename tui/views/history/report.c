/* Writes a report to a new file. */
#include "app/report.h"

#include "app/query.h"
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "tui/views/history/state.h"
#include "tui/widgets/prompt.h"

static bool write_report(Console *console, void *state, const char *typed, Error *error)
{
    HistoryView *view = state;
    Arena *arena = &view->asking;
    HistoryFilter days = {0};
    Db *db = console_db(console, error);
    if (!db || !query_read(arena, view->asked, ZONE_LOCAL, &days, error))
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
    const char *path = places_absolute(arena, console->policy.places.home, typed);
    if (!whole || !file_save(path, (Bytes){text, size}, file_usual_mode(), false, error))
        return false;
    console_notify(console, ROLE_NOTICE, "wrote the report to %s", path);
    return true;
}

void history_ask_report(HistoryView *view, const char *line)
{
    AUTO_ERROR Error shown_on_writing = {0};
    HistoryFilter days = {0};
    arena_free(&view->asking);
    view->asked = arena_strdup(&view->asking, line);
    (void)query_read(&view->asking, line, ZONE_LOCAL, &days, &shown_on_writing);
    Dialog *dialog =
        prompt_open(view->browser.console, "Write a report", "Path", "Write", write_report, view);
    pager_begin(&dialog->body, 0, ROLE_TEXT,
                "It covers %s, whatever the other filters. It is Markdown, unless its name ends "
                "in .csv or .json.",
                days.since || days.until ? "the days that are shown" : "the whole record");
    prompt_prepare(dialog, PROMPT_FILE, "cagecheck-report.md");
}
