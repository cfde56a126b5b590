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
} GridItem;

typedef struct {
    Dialog dialog;
    const char *line;
    bool has_days; /* History's own line has */
    size_t period;
    Overview overview;
    HistoryPage waiting;

    VEC(GridItem) entries; /* of the last frame, in its arena */
    int row, column;       /* of the chosen count */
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
    Db *db = console_db(browser_of(grid)->review.console, &error);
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
    overview_free(&((Grid *)dialog)->overview);
}

static void start_counting(Grid *grid)
{
    AUTO_ERROR Error error = {0};
    Browser *browser = browser_of(grid);
    Arena *counted = &grid->dialog.arena;
    overview_free(&grid->overview);
    grid->entries.len = grid->waiting.len = 0;
    pager_free(&grid->dialog.body);
    grid->line = arena_strdup(counted, buf_text(&browser->search.text));
    if (!grid->has_days)
        grid->line = query_with(counted, grid->line, "since", periods[grid->period].since);
    HistoryFilter *filter = &grid->overview.filter;
    grid->overview.zone = ZONE_LOCAL;
    Db *db = console_db(browser->review.console, &error);
    if (db && query_read(counted, grid->line, ZONE_LOCAL, filter, &error) &&
        report_longest_waiting(db, *filter, MOST_NAMES, counted, &grid->waiting, &error))
        count_on(&grid->dialog);
    else
        pager_sentence(&grid->dialog.body, ROLE_ERROR, error.message);
}

static const char *narrowed(const char *line, const char *key, const char *value)
{
    return query_with(frame_arena(), line, key, value);
}

/* Returns the column after it. */
static int put(Grid *grid, GridItem entry)
{
    entry.width = entry.width ? entry.width : cell_width(bytes_of(entry.text));
    VEC_PUSH(frame_arena(), &grid->entries, entry);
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
    int rows = 1, column = 0;
    for (Verdict each = VERDICT_PASSED; each < VERDICT_COUNT; each++) {
        uint64_t count = grid->overview.verdicts[each];
        const char *text = frame_printf("%s %" PRIu64 " %s", glyph(verdict_looks[each].bar), count,
                                        verdict_name(each));
        if (!count && verdict_is_command(each))
            continue;
        if (column + cell_width(bytes_of(text)) > width)
            rows++, column = 0;
        column =
            GAP + put(grid, (GridItem){row + rows - 1, column, 0, verdict_looks[each].role, text,
                                       narrowed(grid->line, "verdict", verdict_name(each))});
    }
    return rows;
}

static void put_day(Grid *grid, const DayCounts *day, int row, int width, uint64_t busiest)
{
    const char *line = narrowed(narrowed(grid->line, "since", NULL), "until", NULL);
    line = narrowed(line, "on", day->day.name);
    put(grid, (GridItem){row, 0, 0, ROLE_TEXT, day->day.name, line});
    int column = DAY_WIDTH, cell = snprintf(NULL, 0, "%" PRIu64, busiest) + GAP + 1;
    for (Verdict each = VERDICT_PASSED; each < VERDICT_COUNT; each++) {
        const VerdictLook *look = &verdict_looks[each];
        if (day->verdicts[each])
            put(grid,
                (GridItem){row, column, 0, look->role,
                           frame_printf("%s %" PRIu64, glyph(look->sign), day->verdicts[each]),
                           narrowed(line, "verdict", verdict_name(each))});
        column += grid->overview.verdicts[each] ? cell : 0;
    }
    /* The rarest verdict still gets one column. */
    uint64_t room = (uint64_t)int_max(0, width - column - VERDICT_COUNT);
    for (Verdict each = VERDICT_PASSED; each < VERDICT_COUNT; each++) {
        AUTO_BUF Buf bar = {0};
        for (uint64_t at = 0; at * busiest < day->verdicts[each] * room; at++)
            buf_add_text(&bar, glyph(verdict_looks[each].bar));
        column = put(grid, (GridItem){row, column, 0, verdict_looks[each].role,
                                      arena_strdup(frame_arena(), buf_text(&bar))});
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
        put(grid, (GridItem){row++, 0, 0, ROLE_MUTED,
                             text_counted(frame_arena(), overview->days.len - shown, "earlier day",
                                          "earlier days"),
                             narrowed(grid->line, "until", overview->days.items[shown].day.name)});
    return row;
}

/* `place` gives its corner, its width and how many names it may have. Returns the row after it. */
static int put_facet(Grid *grid, Facet facet, Rect place)
{
    const FacetTerms *terms = &overview_facets[facet];
    NameCounts top = overview_top(&grid->overview, facet, (size_t)place.height, frame_arena());
    int row = place.y, digits = snprintf(NULL, 0, "%" PRIu64, top.len ? top.items[0].count : 0);
    put(grid, (GridItem){row++, place.x, place.width, ROLE_STRONG,
                         frame_printf("%s%s", terms->heading,
                                      grid->overview.facets[facet].slack ? ", at least" : "")});
    if (!top.len)
        put(grid, (GridItem){row++, place.x, 0, ROLE_MUTED, "none"});
    VEC_EACH (each, &top) {
        const char *name = query_short_path(frame_arena(), each->name);
        put(grid, (GridItem){row++, place.x, place.width, ROLE_TEXT,
                             frame_printf("%*" PRIu64 " %s", digits, each->count, name),
                             narrowed(grid->line, terms->key, name)});
    }
    return row;
}

static void put_waiting(Grid *grid, int row, int most, int width)
{
    put(grid, (GridItem){row++, 0, 0, ROLE_STRONG, "Waiting longest", "is:waiting"});
    if (!grid->waiting.len)
        put(grid, (GridItem){row, 0, 0, ROLE_MUTED, "none"});
    for (int at = 0; at < most && at < (int)grid->waiting.len; at++) {
        const HistoryRow *hold = &grid->waiting.items[at];
        put(grid, (GridItem){row + at, 0, width, ROLE_TEXT,
                             frame_printf("%.10s  %s  %s", clock_shown(frame_arena(), hold->at),
                                          hold->name, *hold->rules ? hold->rules : hold->title),
                             narrowed("is:waiting", "sha256", hold->sha256)});
    }
}

static void lay_out(Grid *grid, Rect area)
{
    grid->entries = (typeof(grid->entries)){0};
    const char *own = buf_text(&browser_of(grid)->search.text);
    put(grid, (GridItem){0, 0, area.width, ROLE_ACCENT,
                         frame_printf("%s%s%s%s", grid->has_days ? "" : periods[grid->period].name,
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
static const GridItem *nearest(const Grid *grid, int row, int down, int right)
{
    const GridItem *best = NULL;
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
    const GridItem *chosen = nearest(grid, grid->row, 0, 0);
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
    Grid *grid = (Grid *)dialog;
    const GridItem *chosen = nearest(grid, grid->row, 0, 0);
    if (key == K_TAB && !grid->has_days) {
        grid->period = (grid->period + 1) % ARRAY_LEN(periods);
        start_counting(grid);
        return DIALOG_STAYS;
    }
    if (actions_has_key(ACT_REPORT, key)) {
        history_ask_report(console, grid->line);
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
    const GridItem *next = abs(row - chosen->row) == 1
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
    grid->dialog.hints = grid->has_days ? "Enter: Its rows, X: Report, Esc: Close"
                                        : "Enter: Its rows, Tab: Period, X: Report, Esc: Close";
    start_counting(grid);
}
