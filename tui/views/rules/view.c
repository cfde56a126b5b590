/* Rules: what each one does under the policy in force, why, and what to write instead. */
#include "tui/console.h"
#include "tui/widgets/box.h"
#include "tui/widgets/list.h"
#include "tui/widgets/source.h"

enum { LIST_WIDTH = 31, ID_WIDTH = 17, WIDE = 130, READING_WIDTH = 70 };

typedef struct {
    const Policy *policy;
    ListView list;
    Pager text;
    unsigned reading; /* whether the text has the focus */
} RulesView;

static void write_policy(Pager *text, const Policy *policy, RuleId id)
{
    static const char *const effects[ACTION_COUNT] = {
        [ACTION_NOTE] = "It is noted, and the verdict stays as it is.",
        [ACTION_HOLD] = "It makes the verdict HELD, for a person to review.",
        [ACTION_BLOCK] = "It makes the verdict BLOCKED, which is never approved.",
    };
    Action action = policy->actions[id], strict = rule_get(id)->action;
    pager_begin(text, 2, source_mark_role(action), "%s %s ", source_mark_glyph(action),
                action_name(action));
    pager_printf(text, ROLE_TEXT, "under the %s policy. %s", policy->name, effects[action]);
    if (action != strict)
        pager_printf(text, ROLE_MUTED, " The built-in action is %s.", action_name(strict));
    if (id == RULE_SECRET_ENV_READ && policy->whole_environment != action)
        pager_printf(text, ROLE_TEXT, " For the whole environment, the action is %s.",
                     action_name(policy->whole_environment));
    if (policy->expected[id].len)
        pager_lines(text, 2, ROLE_TEXT, "These are expected, and held instead:");
    VEC_EACH (target, &policy->expected[id])
        pager_lines(text, 4, ROLE_ACCENT, *target);
}

static void write_rule(RulesView *view)
{
    RuleId id = (RuleId)view->list.selected;
    const Rule *rule = rule_get(id);
    const Policy *policy = view->policy;
    Pager *text = &view->text;
    pager_clear(text);
    pager_lines(text, 0, ROLE_TEXT, rule->message);
    pager_paragraph(text, 0);
    write_policy(text, policy, id);
    pager_lines(text, 0, ROLE_STRONG, "\nWhy");
    pager_lines(text, 0, ROLE_TEXT, rule->explanation);
    pager_lines(text, 0, ROLE_STRONG, "\nInstead");
    pager_lines(text, 0, ROLE_TEXT, rule_alternative(frame_arena(), rule, console_terms));
    pager_lines(text, 0, ROLE_MUTED, "\nPolicy: ");
    pager_add(text, ROLE_MUTED, policy->path ? policy->path : "built in");
}

static void draw_row(const void *context, int index, Pen *pen, Role role)
{
    const RulesView *view = context;
    const Rule *rule = rule_get((RuleId)index);
    Action action = view->policy->actions[index];
    pen_printf(pen, list_role(role, source_mark_role(action)), "%s %-5s ",
               source_mark_glyph(action), action_name(action));
    list_cell(pen, role, ID_WIDTH, rule->id);
    if (pen->width > LIST_WIDTH)
        pen_shortened(pen, list_role(role, ROLE_MUTED), rule->message);
}

static void draw(void *state, Rect area)
{
    RulesView *view = state;
    Rect box = rect_cut_left(&area, area.width >= WIDE ? area.width - READING_WIDTH : LIST_WIDTH);
    box_pane(box, "Rules", &view->reading, false);
    list_draw(&view->list, box_inside(box), !view->reading, draw_row, view);
    box_scrollbar(box, view->list.top, view->list.count);
    write_rule(view);
    box_pane(area, rule_get((RuleId)view->list.selected)->id, &view->reading, true);
    pager_draw_in_box(&view->text, area, view->reading);
}

static void refresh(Console *console, void *state, bool entered)
{
    RulesView *view = state;
    view->policy = &console->policy;
    view->list.count = RULE_COUNT;
    AUTO_ERROR Error error = {0};
    if (entered && !console_reload_policy(console, &error))
        console_notify(console, ROLE_ERROR, "this is the policy as it was last read: %s",
                       error.message);
}

static void move(void *state, Act act)
{
    RulesView *view = state;
    if (action_rows[act].group == GROUP_CONSOLE) {
        view->reading = !view->reading;
    } else if (view->reading) {
        pager_move(&view->text, act);
    } else {
        list_move(&view->list, act);
        view->text.top = 0;
    }
}

static void show_receipts(Console *console, void *state)
{
    history_view_show_rule(console, (RuleId)((RulesView *)state)->list.selected);
}

static bool find(void *state, const char *text, bool backwards)
{
    RulesView *view = state;
    if (view->reading)
        return pager_find(&view->text, text, backwards);
    for (int step = 1; step <= RULE_COUNT; step++) {
        int row = (view->list.selected + (backwards ? RULE_COUNT - step : step)) % RULE_COUNT;
        if (strcasestr(rule_get((RuleId)row)->id, text)) {
            view->list.selected = row;
            return true;
        }
    }
    return false;
}

static void offer(void *state, Offers *offers)
{
    const RulesView *view = state;
    /* History lists a receipt under the rules that blocked or held it, and a note does neither. */
    const Handler rows[] = {
        {ACT_RULE_RECEIPTS, view->policy->actions[view->list.selected] != ACTION_NOTE,
         show_receipts},
        {ACT_NEXT_PANE, true, .run_act = move},
        {ACT_PREVIOUS_PANE, true, .run_act = move},
        {ACT_BACK, view->reading, .run_act = move},
    };
    offers_add(offers, rows, ARRAY_LEN(rows));
}

static void close_view(void *state)
{
    pager_free(&((RulesView *)state)->text);
}

const View rules_view = {
    .name = "Rules",
    .shown_by = ACT_SHOW_RULES,
    .offer = offer,
    .size = sizeof(RulesView),
    .close = close_view,
    .draw = draw,
    .move = move,
    .find = find,
    .refresh = refresh,
};
