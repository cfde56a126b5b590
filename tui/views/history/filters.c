/* The filters, and the menus that set them. */
#include "engine/base/clock.h"
#include "engine/base/text.h"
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

static void offer_verdicts(HistoryView *view)
{
    for (Verdict verdict = VERDICT_PASSED; verdict < VERDICT_COUNT; verdict++)
        offer(view, verdict_name(verdict));
}

static void offer_decisions(HistoryView *view)
{
    for (DecisionState state = DECISION_NONE; state <= DECISION_REJECTED; state++)
        offer(view, decision_state_name(state));
}

static void offer_rules(HistoryView *view)
{
    for (RuleId rule = 0; rule < RULE_COUNT; rule++)
        if (view->browser.console->policy.actions[rule] != ACTION_NOTE)
            offer(view, rule_get(rule)->id);
}

static void offer_origins(HistoryView *view)
{
    AUTO_ERROR Error error = {0};
    Console *console = view->browser.console;
    Db *db = console_db(console, &error);
    if (!db || !history_origins(db, &view->menu_arena, &view->choices, &error))
        console_show_error(console, &error);
}

static void offer_days(HistoryView *view)
{
    enum { DAY = 24 * 60 * 60 };
    static const struct {
        int64_t ago;
        const char *name;
    } days[] = {{0, "today"}, {1, "yesterday"}, {7, "a week ago"}, {30, "30 days ago"}};
    Arena *arena = &view->menu_arena;
    for (size_t at = 0; at < ARRAY_LEN(days); at++)
        offer(view,
              arena_printf(arena, "%.10s, %s", clock_text(arena, time(NULL) - days[at].ago * DAY),
                           days[at].name));
    offer(view, OTHER_DAY);
}

static void offer_selected_name(HistoryView *view)
{
    const HistoryRow *row = feed_selected(&view->browser.feed);
    if (row && *row->name)
        offer(view, row->name);
}

static void offer_selected_hash(HistoryView *view)
{
    const HistoryRow *row = feed_selected(&view->browser.feed);
    if (row && *row->sha256)
        offer(view, row->sha256);
}

static const struct {
    const char *name;
    const char *prefix; /* of its value, over the list */
    int shown;          /* how many bytes of the value; -1 for all */
    void (*offer)(HistoryView *view);
} fields[FIELD_COUNT] = {
    [FIELD_VERDICT] = {"Verdict", "", -1, offer_verdicts},
    [FIELD_DECISION] = {"Decision", "", -1, offer_decisions},
    [FIELD_RULE] = {"Rule", "", -1, offer_rules},
    [FIELD_ORIGIN] = {"Origin", "origin ", -1, offer_origins},
    [FIELD_FROM] = {"From", "from ", -1, offer_days},
    [FIELD_TO] = {"To", "to ", -1, offer_days},
    [FIELD_NAME] = {"Name", "name ", -1, offer_selected_name},
    [FIELD_BYTES] = {"SHA-256", "bytes ", 8, offer_selected_hash},
};

void history_set(HistoryView *view, FilterField field, const char *value)
{
    free(view->values[field]);
    view->values[field] = value ? mem_strdup(value) : NULL;
}

void history_clear(HistoryView *view)
{
    for (FilterField field = 0; field < FIELD_COUNT; field++)
        history_set(view, field, NULL);
    document_free(&view->search);
    view->searching = false;
}

void history_apply(HistoryView *view)
{
    char *const *values = view->values;
    view->searched = view->search.revision;
    view->browser.feed.filter = (HistoryFilter){
        .verdict = values[FIELD_VERDICT],
        .decision = values[FIELD_DECISION],
        .rule = values[FIELD_RULE],
        .origin = values[FIELD_ORIGIN],
        .since = values[FIELD_FROM],
        .until = values[FIELD_TO],
        .name = values[FIELD_NAME],
        .sha256 = values[FIELD_BYTES],
        .search = buf_text(&view->search.text),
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
    return view->search.text.size;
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
    if (!clock_is_day(text))
        return error_set(error, "give a day such as 2026-01-31");
    history_set(view, view->asked, text);
    history_apply(view);
    return true;
}

static void value_chosen(Console *console, void *state, size_t index)
{
    HistoryView *view = state;
    const char *value = index ? view->choices.items[index] : NULL;
    if (value && fields[view->asked].offer == offer_days) {
        if (text_equal(value, OTHER_DAY)) {
            prompt_open(console, fields[view->asked].name, "Day", "Filter", day_given, view);
            return;
        }
        value = arena_printf(&view->menu_arena, "%.10s", value);
    }
    history_set(view, view->asked, value);
    history_apply(view);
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
        history_clear(view);
        history_apply(view);
        return;
    }
    view->asked = (FilterField)index;
    start_menu(view);
    offer(view, ANY);
    fields[index].offer(view);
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
