/* The overview of what History's line finds: a grid of counts, each of which opens to its rows. */
#include "db/overview.h"

#include "app/query.h"
#include "app/report.h"
#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "tui/views/history/state.h"
#include "tui/widgets/box.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/param.h>

enum { STRETCH_MS = 50, SHORT_RECORD = 20000, TALLEST = 1000, MOST_NAMES = 10, FEWEST_NAMES = 3 };
enum { DAY_WIDTH = 11, GAP = 2, FOUR_COLUMNS = 140 };

static const struct {
    const char *since, *name;
} periods[] = {{NULL, "All time"}, {"13d", "14 days"}, {"89d", "90 days"}, {"364d", "A year"}};

typedef struct {
    int row, column, width;
    Role role;
    const char *text;
    const char *line; /* that finds its rows; NULL for a label */
} Entry;

typedef struct {
    Dialog dialog;
    Arena arena; /* of one count */
    const char *line;
    bool has_days; /* History's own line has */
    size_t period;
    Overview overview;
    HistoryPage waiting;

    Arena layout; /* of one frame */
    VEC(Entry) entries;
    int row, column; /* of the chosen count */
    int top, height;
} Grid;

static Browser *browser_of(const Grid *grid)
{
    return grid->dialog.context;
}

static bool count_on(Dialog *dialog)
{
    AUTO_ERROR Error error = {0};
    Grid *grid = (Grid *)dialog;
    Db *db = console_db(browser_of(grid)->console, &error);
    if (!db || !overview_count(db, &grid->overview, STRETCH_MS, &error))
        pager_sentence(&dialog->body, ROLE_ERROR, error.message);
    return true;
}

static Wait wait_to_count(Dialog *dialog)
{
    return (Wait){-1, ((Grid *)dialog)->overview.is_whole || dialog->body.text.size ? -1 : 0};
}

static void free_grid(Dialog *dialog)
{
    Grid *grid = (Grid *)dialog;
    overview_free(&grid->overview);
    arena_free(&grid->arena);
    arena_free(&grid->layout);
    grid->entries = (typeof(grid->entries)){0};
    grid->waiting = (HistoryPage){0};
}

static void start_counting(Grid *grid)
{
    AUTO_ERROR Error error = {0};
    Browser *browser = browser_of(grid);
    free_grid(&grid->dialog);
    pager_free(&grid->dialog.body);
    grid->line = arena_strdup(&grid->arena, buf_text(&browser->search.text));
    if (!grid->has_days)
        grid->line = query_with(&grid->arena, grid->line, "since", periods[grid->period].since);
    HistoryFilter *filter = &grid->overview.filter;
    grid->overview.zone = ZONE_LOCAL;
    Db *db = console_db(browser->console, &error);
    if (db && query_read(&grid->arena, grid->line, ZONE_LOCAL, filter, &error) &&
        report_longest_waiting(db, *filter, MOST_NAMES, &grid->arena, &grid->waiting, &error))
        count_on(&grid->dialog);
    else
        pager_sentence(&grid->dialog.body, ROLE_ERROR, error.message);
}

/* Returns the column after it. */
static int put(Grid *grid, Entry entry)
{
    entry.width = entry.width ? entry.width : cell_width(bytes_of(entry.text));
    VEC_PUSH(&grid->layout, &grid->entries, entry);
    return entry.column + entry.width;
}

static uint64_t sum_of(const uint64_t *verdicts)
{
    uint64_t sum = 0;
    for (Verdict each = 0; each < VERDICT_COUNT; each++)
        sum += verdicts[each];
    return sum;
}

/* Returns how many rows they take. */
static int put_totals(Grid *grid, int row, int width)
{
    Arena *arena = &grid->layout;
    int rows = 1, column = 0;
    for (Verdict each = VERDICT_PASSED; each < VERDICT_COUNT; each++) {
        uint64_t count = grid->overview.verdicts[each];
        const char *text = arena_printf(arena, "%s %" PRIu64 " %s", glyph(history_looks[each].bar),
                                        count, verdict_name(each));
        if (!count && verdict_is_command(each))
            continue;
        if (column + cell_width(bytes_of(text)) > width)
            rows++, column = 0;
        column =
            GAP + put(grid, (Entry){row + rows - 1, column, 0, history_looks[each].role, text,
                                    query_with(arena, grid->line, "verdict", verdict_name(each))});
    }
    return rows;
}

static void put_day(Grid *grid, const DayCounts *day, int row, int width, uint64_t busiest)
{
    Arena *arena = &grid->layout;
    const char *line =
        query_with(arena, query_with(arena, grid->line, "since", NULL), "until", NULL);
    line = query_with(arena, line, "on", day->day.name);
    put(grid, (Entry){row, 0, 0, ROLE_TEXT, day->day.name, line});
    int column = DAY_WIDTH, cell = snprintf(NULL, 0, "%" PRIu64, busiest) + GAP + 1;
    for (Verdict each = VERDICT_PASSED; each < VERDICT_COUNT; each++) {
        const VerdictLook *look = &history_looks[each];
        if (day->verdicts[each])
            put(grid,
                (Entry){row, column, 0, look->role,
                        arena_printf(arena, "%s %" PRIu64, glyph(look->sign), day->verdicts[each]),
                        query_with(arena, line, "verdict", verdict_name(each))});
        column += grid->overview.verdicts[each] ? cell : 0;
    }
    /* The rarest verdict still gets one column. */
    uint64_t room = (uint64_t)int_max(0, width - column - VERDICT_COUNT);
    for (Verdict each = VERDICT_PASSED; each < VERDICT_COUNT; each++) {
        AUTO_BUF Buf bar = {0};
        for (uint64_t at = 0; at * busiest < day->verdicts[each] * room; at++)
            buf_add_text(&bar, glyph(history_looks[each].bar));
        column = put(grid, (Entry){row, column, 0, history_looks[each].role,
                                   arena_strdup(arena, buf_text(&bar))});
    }
}

/* Returns the row after them. */
static int put_days(Grid *grid, int row, Rect area)
{
    const Overview *overview = &grid->overview;
    size_t shown = MIN(overview->days.len, (size_t)area.height / 3);
    uint64_t busiest = 1;
    for (size_t at = 0; at < shown; at++)
        busiest = MAX(busiest, sum_of(overview->days.items[at].verdicts));
    for (size_t at = 0; at < shown; at++)
        put_day(grid, &overview->days.items[at], row++, area.width, busiest);
    if (shown < overview->days.len)
        put(grid, (Entry){row++, 0, 0, ROLE_MUTED,
                          text_counted(&grid->layout, overview->days.len - shown, "earlier day",
                                       "earlier days"),
                          query_with(&grid->layout, grid->line, "until",
                                     overview->days.items[shown].day.name)});
    return row;
}

/* `place` gives its corner, its width and how many names it may have. Returns the row after it. */
static int put_facet(Grid *grid, Facet facet, Rect place)
{
    Arena *arena = &grid->layout;
    const FacetTerms *terms = &overview_facets[facet];
    NameCounts top = overview_top(&grid->overview, facet, (size_t)place.height, arena);
    int row = place.y, digits = snprintf(NULL, 0, "%" PRIu64, top.len ? top.items[0].count : 0);
    put(grid, (Entry){row++, place.x, place.width, ROLE_STRONG,
                      arena_printf(arena, "%s%s", terms->heading,
                                   grid->overview.facets[facet].slack ? ", at least" : "")});
    if (!top.len)
        put(grid, (Entry){row++, place.x, 0, ROLE_MUTED, "none"});
    VEC_EACH (each, &top) {
        const char *name = query_short_path(arena, each->name);
        put(grid, (Entry){row++, place.x, place.width, ROLE_TEXT,
                          arena_printf(arena, "%*" PRIu64 " %s", digits, each->count, name),
                          query_with(arena, grid->line, terms->key, name)});
    }
    return row;
}

static void put_waiting(Grid *grid, int row, int most, int width)
{
    Arena *arena = &grid->layout;
    put(grid, (Entry){row++, 0, 0, ROLE_STRONG, "Waiting longest", "is:waiting"});
    if (!grid->waiting.len)
        put(grid, (Entry){row, 0, 0, ROLE_MUTED, "none"});
    for (int at = 0; at < most && at < (int)grid->waiting.len; at++) {
        const HistoryRow *hold = &grid->waiting.items[at];
        put(grid, (Entry){row + at, 0, width, ROLE_TEXT,
                          arena_printf(arena, "%.10s  %s  %s", clock_shown(arena, hold->at),
                                       hold->name, *hold->rules ? hold->rules : hold->title),
                          query_with(arena, "is:waiting", "sha256", hold->sha256)});
    }
}

static void lay_out(Grid *grid, Rect area)
{
    arena_free(&grid->layout);
    grid->entries = (typeof(grid->entries)){0};
    const char *own = buf_text(&browser_of(grid)->search.text);
    put(grid, (Entry){0, 0, area.width, ROLE_ACCENT,
                      arena_printf(&grid->layout, "%s%s%s%s",
                                   grid->has_days ? "" : periods[grid->period].name,
                                   *own && !grid->has_days ? " of " : "", own,
                                   grid->overview.is_whole ? "" : " (still counting)")});
    int row = put_days(grid, 1 + put_totals(grid, 1, area.width), area) + 1;
    int across = area.width >= FOUR_COLUMNS ? FACET_COUNT : 2, width = (area.width + GAP) / across;
    int most =
        int_clamp((area.height - row) / (FACET_COUNT / across + 1) - 1, FEWEST_NAMES, MOST_NAMES);
    for (int facet = 0, start = row; facet < FACET_COUNT; facet++) {
        start = facet % across ? start : row;
        row = int_max(row, 1 + put_facet(grid, (Facet)facet,
                                         (Rect){facet % across * width, start, width - GAP, most}));
    }
    put_waiting(grid, row, most, area.width);
}

/* The nearest count from this place on, in a direction of rows or of columns, or in any. */
static const Entry *nearest(const Grid *grid, int row, int down, int right)
{
    const Entry *best = NULL;
    int least = INT_MAX;
    VEC_EACH (entry, &grid->entries) {
        int rows = entry->row - row, columns = entry->column - grid->column;
        int distance = abs(rows) * TALLEST + abs(columns);
        if (entry->line && distance < least && (!down || rows * down > 0) &&
            (!right || (!rows && columns * right > 0))) {
            best = entry;
            least = distance;
        }
    }
    return best;
}

static void draw_grid(Dialog *dialog, Rect area)
{
    Grid *grid = (Grid *)dialog;
    area = rect_inset(area, -1, 0);
    lay_out(grid, (Rect){.width = area.width - 1, area.height});
    const Entry *chosen = nearest(grid, grid->row, 0, 0);
    int rows = grid->entries.items[grid->entries.len - 1].row + 1, row = chosen ? chosen->row : 0;
    grid->height = area.height;
    grid->top =
        int_clamp(int_clamp(grid->top, row + 2 - area.height, row - 1), 0, rows - area.height);
    VEC_EACH (entry, &grid->entries) {
        int width = int_min(entry->width, area.width - 1 - entry->column);
        Rect place = {area.x + entry->column, area.y, width + 1, area.height};
        Pen pen = pen_at(place, entry->row - grid->top);
        if (entry == chosen)
            pen_text(&pen, ROLE_SELECTED, glyph(GLYPH_POINTER));
        pen.column = 1;
        pen_shortened(&pen, entry == chosen ? ROLE_SELECTED : entry->role, entry->text);
    }
    box_scrollbar(rect_inset(area, -2, -1), grid->top, rows);
}

static DialogOutcome on_key(Dialog *dialog, Console *console, Key key)
{
    (void)console;
    Grid *grid = (Grid *)dialog;
    const Entry *chosen = nearest(grid, grid->row, 0, 0);
    if (key == K_TAB && !grid->has_days) {
        grid->period = (grid->period + 1) % ARRAY_LEN(periods);
        start_counting(grid);
        return DIALOG_STAYS;
    }
    if (actions_has_key(ACT_REPORT, key)) {
        history_ask_report(dialog->context, grid->line);
        return DIALOG_CLOSES;
    }
    if (key == 'q' || actions_has_key(ACT_OVERVIEW, key))
        return DIALOG_CLOSES;
    if (!chosen)
        return DIALOG_STAYS;
    if (key == K_ENTER) {
        search_set(browser_of(grid), chosen->line);
        return DIALOG_CLOSES;
    }
    Act act = actions_for_widget(key);
    int rows = grid->entries.items[grid->entries.len - 1].row + 1;
    int row = list_step(chosen->row, rows, grid->height, act),
        right = (act == ACT_RIGHT) - (act == ACT_LEFT);
    grid->column = chosen->column;
    const Entry *next = abs(row - chosen->row) == 1
                            ? nearest(grid, chosen->row, row - chosen->row, 0)
                            : nearest(grid, row, 0, right);
    grid->row = (next ? next : chosen)->row;
    grid->column = (next ? next : chosen)->column;
    return DIALOG_STAYS;
}

void history_show_overview(Console *console, void *state)
{
    static const DialogKind kind = {
        TALLEST,           .key = on_key,         .draw_controls = draw_grid,
        .free = free_grid, .wait = wait_to_count, .wake = count_on};
    const HistoryFilter *filter = &((Browser *)state)->feed.filter;
    Grid *grid = console_open_dialog(console, sizeof *grid, &kind, "Overview", state);
    grid->has_days = filter->since || filter->until;
    grid->period = console->head > SHORT_RECORD;
    grid->dialog.control_rows = TALLEST;
    DialogHint *hint = grid->dialog.hints;
    *hint++ = (DialogHint){"Enter", "Its rows"};
    if (!grid->has_days)
        *hint++ = (DialogHint){"Tab", "Period"};
    *hint++ = (DialogHint){"X", "Report"};
    *hint = (DialogHint){"Esc", "Close"};
    start_counting(grid);
}
