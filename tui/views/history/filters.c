/* The filters, and the menus that set them. */
#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "tui/review/search.h"
#include "tui/term/glyph.h"
#include "tui/views/history/state.h"
#include "tui/widgets/menu.h"
#include "tui/widgets/prompt.h"

#include <time.h>

#define ANY "any"
#define OTHER_DAY "another day..."

static void offer(HistoryView *view, const char *choice)
{
    VEC_PUSH(&view->menu_arena, &view->choices, arena_strdup(&view->menu_arena, choice));
}

static void offer_values(HistoryView *view, FilterField field)
{
    enum { DAY = 24 * 60 * 60 };
    static const struct {
        int64_t ago;
        const char *name;
    } days[] = {{0, "today"}, {1, "yesterday"}, {7, "a week ago"}, {30, "30 days ago"}};
    AUTO_ERROR Error error = {0};
    Arena *arena = &view->menu_arena;
    Console *console = view->browser.console;
    const HistoryRow *row = feed_selected(&view->browser.feed);
    if (field == FIELD_VERDICT) {
        for (Verdict verdict = VERDICT_PASSED; verdict < VERDICT_COUNT; verdict++)
            offer(view, verdict_name(verdict));
    } else if (field == FIELD_DECISION) {
        for (DecisionState state = DECISION_NONE; state <= DECISION_DISMISSED; state++)
            offer(view, decision_state_name(state));
    } else if (field == FIELD_RULE) {
        for (RuleId rule = 0; rule < RULE_COUNT; rule++)
            if (console->policy.actions[rule] != ACTION_NOTE)
                offer(view, rule_get(rule)->id);
    } else if (field == FIELD_ORIGIN) {
        Db *db = console_db(console, &error);
        if (!db || !history_values(db, "origin", "", false, 64, arena, &view->choices, &error))
            console_show_error(console, &error);
    } else if (field == FIELD_FROM || field == FIELD_TO) {
        for (size_t at = 0; at < ARRAY_LEN(days); at++)
            offer(view,
                  arena_printf(arena, "%.10s, %s",
                               clock_text(arena, time(NULL) - days[at].ago * DAY), days[at].name));
        offer(view, OTHER_DAY);
    } else if (row && *(field == FIELD_NAME ? row->name : row->sha256)) {
        offer(view, field == FIELD_NAME ? row->name : row->sha256);
    }
}

static const struct {
    const char *name;
    const char *prefix; /* of its value, over the list */
    int shown;          /* how many bytes of the value; -1 for all */
} fields[FIELD_COUNT] = {
    [FIELD_VERDICT] = {"Verdict", "", -1}, [FIELD_DECISION] = {"Decision", "", -1},
    [FIELD_RULE] = {"Rule", "", -1},       [FIELD_ORIGIN] = {"Origin", "origin ", -1},
    [FIELD_FROM] = {"From", "from ", -1},  [FIELD_TO] = {"To", "to ", -1},
    [FIELD_NAME] = {"Name", "name ", -1},  [FIELD_BYTES] = {"SHA-256", "bytes ", 8},
};

static void set_filter(HistoryView *view, FilterField field, const char *value)
{
    free(view->values[field]);
    view->values[field] = value ? mem_strdup(value) : NULL;
    history_apply(view);
}

void history_show_only(HistoryView *view, FilterField field, const char *value)
{
    history_clear(view);
    set_filter(view, field, value);
}

void history_clear(HistoryView *view)
{
    for (FilterField field = 0; field < FIELD_COUNT; field++)
        free(view->values[field]);
    memset(view->values, 0, sizeof view->values);
    search_clear(&view->browser);
}

void history_apply(HistoryView *view)
{
    char *const *values = view->values;
    view->browser.feed.filter = (HistoryFilter){
        .verdict = values[FIELD_VERDICT],
        .decision = values[FIELD_DECISION],
        .rule = values[FIELD_RULE],
        .origin = values[FIELD_ORIGIN],
        .since = values[FIELD_FROM],
        .until = values[FIELD_TO],
        .name = values[FIELD_NAME],
        .sha256 = values[FIELD_BYTES],
        .events = true,
        .files = true,
    };
    browser_restart(&view->browser);
}

bool history_is_filtered(const HistoryView *view)
{
    for (FilterField field = 0; field < FIELD_COUNT; field++)
        if (view->values[field])
            return true;
    return view->browser.search.text.size;
}

void history_draw_filters(const HistoryView *view, Pen *pen)
{
    for (FilterField field = 0; field < FIELD_COUNT; field++)
        if (view->values[field])
            pen_printf(pen, ROLE_ACCENT, "%s %s%.*s ", glyph(GLYPH_DOT), fields[field].prefix,
                       fields[field].shown, view->values[field]);
}

static bool day_given(Console *console, void *state, const char *text, Error *error)
{
    (void)console;
    HistoryView *view = state;
    if (strlen(text) != 10)
        return error_set(error, "give a day such as 2026-01-31");
    set_filter(view, view->asked, text);
    return true;
}

static void value_chosen(Console *console, void *state, size_t index)
{
    HistoryView *view = state;
    const char *value = index ? view->choices.items[index] : NULL;
    if (value && (view->asked == FIELD_FROM || view->asked == FIELD_TO)) {
        if (text_equal(value, OTHER_DAY)) {
            prompt_open(console, fields[view->asked].name, "Day", "Filter", day_given, view);
            return;
        }
        value = arena_printf(&view->menu_arena, "%.10s", value);
    }
    set_filter(view, view->asked, value);
}

static void start_menu(HistoryView *view)
{
    arena_free(&view->menu_arena);
    view->choices = (Strings){0};
}

static void field_chosen(Console *console, void *state, size_t index)
{
    HistoryView *view = state;
    if (index == FIELD_COUNT) {
        history_show_only(view, 0, NULL);
        return;
    }
    view->asked = (FilterField)index;
    start_menu(view);
    offer(view, ANY);
    offer_values(view, view->asked);
    menu_open(console, fields[index].name, view->choices.items, view->choices.len, value_chosen,
              view);
}

void history_ask_filter(Console *console, void *state)
{
    HistoryView *view = state;
    start_menu(view);
    for (FilterField field = 0; field < FIELD_COUNT; field++)
        offer(view, arena_printf(&view->menu_arena, "%-10s%s", fields[field].name,
                                 view->values[field] ? view->values[field] : ANY));
    offer(view, "Show everything");
    menu_open(console, "Filter", view->choices.items, view->choices.len, field_chosen, view);
}
