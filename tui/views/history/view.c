/* History: every receipt and decision, to search and to go back to. */
#include "app/history.h"
#include "engine/base/text.h"
#include "engine/workspace/agent_origin.h"
#include "tui/review/search.h"
#include "tui/views/history/state.h"
#include "tui/widgets/box.h"

enum { STATE_WIDTH = 10, DECISION_WIDTH = 9, ORIGIN_WIDTH = 8, ROOMY = 110 };

static Role decision_role(DecisionState state)
{
    static const Role roles[] = {ROLE_MUTED, ROLE_PASSED, ROLE_BLOCKED, ROLE_MUTED};
    return roles[state];
}

static void draw_verdict(const HistoryRow *row, Pen *pen, Role role)
{
    static const struct {
        Glyph sign;
        Role role;
    } looks[VERDICT_COUNT] = {[VERDICT_CLEAR] = {GLYPH_NOTE, ROLE_MUTED},
                              [VERDICT_PASSED] = {GLYPH_PASS, ROLE_PASSED},
                              [VERDICT_HELD] = {GLYPH_HOLD, ROLE_HELD},
                              [VERDICT_BLOCKED] = {GLYPH_BLOCK, ROLE_BLOCKED},
                              [VERDICT_CAGED] = {GLYPH_NOTE, ROLE_TEXT},
                              [VERDICT_REFUSED] = {GLYPH_BLOCK, ROLE_HELD},
                              [VERDICT_UNCAGED] = {GLYPH_HOLD, ROLE_BLOCKED}};
    AUTO_FREE char *verdict = mem_printf("%s %s", glyph(looks[row->verdict].sign), row->state);
    list_cell(pen, list_role(role, looks[row->verdict].role), STATE_WIDTH - 1, verdict);
    list_cell(pen, list_role(role, row->has_lapsed ? ROLE_HELD : decision_role(row->decision)),
              DECISION_WIDTH, history_row_standing(row));
}

static void draw_event(const HistoryRow *row, Pen *pen, Role role)
{
    DecisionState state = DECISION_NONE;
    decision_state_find(row->state, &state);
    bool refused = text_ends(row->state, "refused");
    AUTO_FREE char *what =
        mem_printf("%s %s", glyph(refused ? GLYPH_BLOCK : GLYPH_NOTE), row->state);
    list_cell(pen, list_role(role, refused ? ROLE_HELD : decision_role(state)),
              STATE_WIDTH + DECISION_WIDTH, what);
}

static void draw_row(const void *context, int index, Pen *pen, Role role)
{
    AUTO_ARENA Arena arena = {0};
    const HistoryRow *row = &((const Browser *)context)->feed.rows.items[index];
    bool roomy = pen->width >= ROOMY;
    Role muted = list_role(role, ROLE_MUTED);
    char *time = arena_printf(&arena, "%-16.16s", row->at);
    time[strlen("2026-01-31")] = ' ';
    pen_printf(pen, muted, "%s ", time + (roomy ? 0 : strlen("2026-")));
    (row->has_verdict ? draw_verdict : draw_event)(row, pen, role);
    AgentName agent;
    bool is_agents = agent_origin_read(&arena, row->origin, &agent);
    const char *origin = row->has_verdict ? row->origin : "";
    if (roomy) {
        list_cell(pen, muted, ORIGIN_WIDTH, is_agents ? AGENT_ORIGIN : origin);
        list_cell(pen, role, 18, row->rules);
    }
    /* An agent's targets are too long for this cell, so its branch stands there. */
    list_path_cell(pen, list_role(role, ROLE_ACCENT), roomy ? 20 : 13,
                   is_agents ? agent.branch : row->name);
    if (is_agents && !row->has_verdict) {
        pen_shortened(pen, role, row->name);
        return;
    }
    if (is_agents)
        pen_shortened(pen, role, arena_printf(&arena, "%s: ", row->name));
    if (row->is_rehearsal)
        pen_text(pen, list_role(role, ROLE_STRONG), "try: ");
    if (row->earlier && !row->decision)
        pen_printf(pen, list_role(role, ROLE_STRONG), "(%s before) ",
                   decision_state_name(row->earlier));
    if (row->has_verdict)
        pen_shortened(pen, role, row->title);
    else
        pen_shortened(pen, muted,
                      arena_printf(&arena, "by %s%s%s", row->origin, *row->title ? ": " : "",
                                   history_event_note(&arena, row)));
}

static const char *why_empty(const HistoryView *view)
{
    if (view->browser.search.text.size)
        return "Nothing matches. Esc lifts the search, and then the filters.\n\n"
               "A word of under three letters is found only whole.";
    if (history_is_filtered(view))
        return "Nothing matches. Esc lifts the filters.";
    return "Nothing has been checked yet.\n\n"
           "F2 goes to the editor: paste some Python there, and press F5.";
}

static void draw(void *state, Rect area)
{
    AUTO_ARENA Arena arena = {0};
    HistoryView *view = state;
    Browser *browser = &view->browser;
    const Feed *feed = &browser->feed;
    Rect box = browser_draw_panes(browser, area, feed->list.count);
    if (!box.height)
        return;
    Pen edge = box_draw(box, "History", browser->focus == BROWSE_LIST);
    history_draw_filters(view, &edge);
    browser_draw_rows(browser, box, draw_row, why_empty(view));
    if (feed->rows.len && !feed->more_above)
        box_caption(box, arena_printf(&arena, "%d of %d%s", feed->list.selected + 1,
                                      feed->list.count, feed->more_below ? "+" : ""));
    search_draw(browser, box);
}

static void refresh(Console *console, void *state, bool entered)
{
    (void)console;
    browser_refresh(state, entered);
}

static void narrow_or_widen(void *state, Act act)
{
    HistoryView *view = state;
    if (act == ACT_SAME_BYTES)
        history_show_only(view, FIELD_BYTES, feed_selected(&view->browser.feed)->sha256);
    else
        history_show_only(view, 0, NULL);
}

static bool has_bytes(void *state)
{
    const HistoryRow *row = feed_selected(&((Browser *)state)->feed);
    return row && *row->sha256;
}

static bool can_lift(void *state)
{
    const HistoryView *view = state;
    return !search_can_lift(state) && history_is_filtered(view) &&
           view->browser.focus == BROWSE_LIST && !view->browser.zoomed;
}

static const Handler handlers[] = {
    {ACT_FILTER, history_ask_filter},
    {ACT_SAME_BYTES, .applies = has_bytes, .run_act = narrow_or_widen},
    {ACT_LIFT, .applies = can_lift, .run_act = narrow_or_widen},
    {0},
};

void history_view_show_rule(Console *console, RuleId rule)
{
    history_show_only(console_show(console, &history_view), FIELD_RULE, rule_get(rule)->id);
}

static bool open_view(Console *console, void *state, Error *error)
{
    (void)error;
    *(Browser *)state =
        (Browser){.console = console, .feed.filter = {.events = true, .files = true}};
    return true;
}

static void close_view(void *state)
{
    HistoryView *view = state;
    history_clear(view);
    browser_free(&view->browser);
    arena_free(&view->menu_arena);
}

const View history_view = {
    .name = "History",
    .shown_by = ACT_SHOW_HISTORY,
    .handlers = handlers,
    .shared_handlers = browser_handlers,
    .size = sizeof(HistoryView),
    .open = open_view,
    .close = close_view,
    .draw = draw,
    .move = browser_move,
    .typing = search_is_typing,
    .type = search_type,
    .paste = search_paste,
    .find = browser_find,
    .refresh = refresh,
    .subject = review_subject,
};
