/* A report for programs: as one JSON object, and as one CSV table. */
#include "app/history.h"
#include "app/report_format.h"
#include "engine/base/text.h"

#include <csv.h>
#include <inttypes.h>

static json_t *verdicts_json(const uint64_t *verdicts)
{
    json_t *json = mem_require(json_object());
    for (Verdict each = VERDICT_PASSED; each < VERDICT_COUNT; each++)
        json_object_set_new(json, verdict_name(each), json_integer((json_int_t)verdicts[each]));
    return json;
}

static json_t *row_json(Arena *arena, const HistoryRow *row)
{
    Strings rules = text_words(arena, text_valid(arena, bytes_of(row->rules)), " ");
    return mem_require(json_pack(
        "{so, so, so, so, so, so, so}", "receipt", json_from_text(text_or_null(row->receipt)), "at",
        json_from_text(text_or_null(row->at)), "name", json_from_text(text_or_null(row->name)),
        "path", json_from_text(text_or_null(row->path)), "rules", json_from_strings(&rules),
        "agent", json_from_text(text_or_null(row->agent)), "repository",
        json_from_text(text_or_null(row->repository))));
}

/* In ASCII, so that no terminal obeys any of it. */
static void put_json(FILE *out, json_t *owned, size_t flags)
{
    AUTO_JSON json_t *json = owned;
    AUTO_FREE char *text = mem_require(json_dumps(json, JSON_COMPACT | JSON_ENSURE_ASCII | flags));
    for (char *delete = text; (delete = strchr(delete, '\x7f'));)
        *delete = '?';
    fputs(text, out);
}

static void begin_json(const Report *report, Arena *arena)
{
    json_t *days = json_array(), *longest = json_array(), *slack = json_object();
    VEC_EACH (day, &report->overview.days)
        json_array_append_new(days, json_pack("{ss, so}", "day", day->day.name, "verdicts",
                                              verdicts_json(day->verdicts)));
    VEC_EACH (row, &report->longest)
        json_array_append_new(longest, row_json(arena, row));
    json_t *json = mem_require(json_pack(
        "{ss?, ss?, ss, ss?, sI, so, so, sI, so, so}", "from", report->since, "to", report->until,
        "made", report->made, "head", report->head, "records", (json_int_t)report->records,
        "verdicts", verdicts_json(report->overview.verdicts), "days", days, "waiting",
        (json_int_t)report->waiting, "waiting_longest", longest, "short_by", slack));
    for (Facet facet = 0; facet < FACET_COUNT; facet++) {
        json_t *top = json_array();
        VEC_EACH (tally, &report->top[facet])
            json_array_append_new(top, json_pack("{so, sI}", "name",
                                                 json_from_text(text_or_null(tally->name)), "count",
                                                 (json_int_t)tally->count));
        json_object_set_new(json, overview_facets[facet].field, top);
        json_object_set_new(slack, overview_facets[facet].field,
                            json_integer((json_int_t)report->overview.facets[facet].slack));
    }
    fputc('{', report->out);
    put_json(report->out, json, JSON_EMBED);
    fputs(",\"approved_holds\":[", report->out);
}

static void add_hold_json(const Report *report, const HistoryRow *row, Arena *arena)
{
    json_t *json = row_json(arena, row);
    json_object_update_new(json, json_pack("{so, so, ss}", "by",
                                           json_from_text(text_or_null(row->origin)), "note",
                                           json_from_text(text_or_null(row->title)), "now",
                                           history_approval_fate(row)));
    fputs(report->holds ? "," : "", report->out);
    put_json(report->out, json, 0);
}

const ReportWriter report_json = {begin_json, add_hold_json, "]}\n", "]}\n"};

enum { SECTION, NAME, COUNT, AT, RECEIPT, RULES, AGENT, BY, NOTE, NOW, COLUMNS };

#define CELLS(...) ((const char *[COLUMNS]){__VA_ARGS__})

/* A spreadsheet takes a cell as text if it starts with an apostrophe. */
static void put_row(FILE *out, const char *const *cells)
{
    for (int column = 0; column < COLUMNS; column++) {
        AUTO_BUF Buf cell = {0};
        const char *text = text_or_empty(cells[column]), *first = text + strspn(text, " ");
        if (*first && strchr("=+-@", *first))
            buf_add_char(&cell, '\'');
        text_add_visible(&cell, bytes_of(text), false);
        if (cell.size)
            csv_fwrite(out, cell.data, cell.size);
        fputs(column == COLUMNS - 1 ? "\r\n" : ",", out);
    }
}

static const char *number(Arena *arena, uint64_t count)
{
    return arena_printf(arena, "%" PRIu64, count);
}

static void begin_csv(const Report *report, Arena *arena)
{
    FILE *out = report->out;
    const Overview *overview = &report->overview;
    put_row(out, CELLS("section", "name", "count", "at", "receipt", "rules", "agent", "by", "note",
                       "now"));
    put_row(out, CELLS("period", "from", [AT] = report->since));
    put_row(out, CELLS("period", "to", [AT] = report->until));
    put_row(out,
            CELLS("head", report->head, number(arena, (uint64_t)report->records), report->made));
    for (Verdict each = VERDICT_PASSED; each < VERDICT_COUNT; each++)
        put_row(out,
                CELLS("verdicts", verdict_name(each), number(arena, overview->verdicts[each])));
    VEC_EACH (day, &overview->days)
        for (Verdict each = VERDICT_PASSED; each < VERDICT_COUNT; each++)
            if (day->verdicts[each])
                put_row(out, CELLS("days", verdict_name(each), number(arena, day->verdicts[each]),
                                   day->day.name));
    for (Facet facet = 0; facet < FACET_COUNT; facet++) {
        const char *field = overview_facets[facet].field;
        VEC_EACH (tally, &report->top[facet])
            put_row(out, CELLS(field, tally->name, number(arena, tally->count)));
        if (overview->facets[facet].slack)
            put_row(out, CELLS("short_by", field, number(arena, overview->facets[facet].slack)));
    }
    put_row(out, CELLS("waiting", [COUNT] = number(arena, report->waiting)));
    VEC_EACH (row, &report->longest)
        put_row(out, CELLS("waiting_longest", *row->path ? row->path : row->name, [AT] = row->at,
                           row->receipt, row->rules, row->agent));
}

static void add_hold_csv(const Report *report, const HistoryRow *row, Arena *arena)
{
    (void)arena;
    put_row(report->out, CELLS("approved_holds", *row->path ? row->path : row->name, [AT] = row->at,
                               row->receipt, row->rules, row->agent, row->origin, row->title,
                               history_approval_fate(row)));
}

const ReportWriter report_csv = {begin_csv, add_hold_csv, "", ""};
