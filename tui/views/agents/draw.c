#include "engine/base/clock.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "tui/views/agents/state.h"
#include "tui/widgets/box.h"

enum { WIDE = 130, STATE_WIDTH = 7, RULE_WIDTH = 16, REASON_ROWS = 2, TIME_WIDTH = 11 };

#define NO_AGENT                                                                                   \
    "No agent has a branch yet.\n\nN starts one in a cage, as `cagecheck agent start BRANCH -- "   \
    "COMMAND` does anywhere else. What it is refused and what it pushes then appear here."

static const char *moment(const char *at)
{
    const char *shown = clock_shown(frame_arena(), at);
    return strlen(shown) < 16 ? "?" : frame_printf("%.5s %.5s", shown + 5, shown + 11);
}

static void draw_agent(const void *context, int index, Pen *pen, Role role)
{
    const AgentActivity *agent = &((const AgentsView *)context)->all.items[index];
    bool runs = agent->runs.len, roomy = pen->width >= WIDE - 2;
    Role held = list_role(role, ROLE_HELD), muted = list_role(role, ROLE_MUTED);
    pen_printf(pen, held, "%s ", agent->waiting ? glyph(GLYPH_HOLD) : " ");
    list_path_cell(pen, list_role(role, ROLE_STRONG), roomy ? 32 : 18, agent->workspace.branch);
    list_path_cell(pen, list_role(role, ROLE_ACCENT), roomy ? 32 : 12,
                   roomy ? agent->workspace.repo : path_base(agent->workspace.repo));
    list_cell(pen, runs ? list_role(role, ROLE_PASSED) : muted, STATE_WIDTH,
              runs ? "running" : "stopped");
    if (agent->waiting)
        pen_printf(pen, held, "%s  ",
                   text_counted(frame_arena(), agent->waiting, "host waits", "hosts wait"));
    if (agent->unread)
        pen_printf(pen, role, "%zu unread  ", agent->unread);
    if (runs)
        pen_shortened(pen, muted, agent->runs.items[agent->runs.len - 1].command);
}

static void draw_refusal(const void *context, int index, Pen *pen, Role role)
{
    static const struct {
        Role role;
        const char *word;
    } states[] = {[HOST_NOT_ASKED] = {ROLE_MUTED},
                  [HOST_WAITS] = {ROLE_HELD, "host waits"},
                  [HOST_LEFT] = {ROLE_MUTED, "host refused"},
                  [HOST_GIVEN] = {ROLE_PASSED, "host allowed"}};
    const Happening *refusal = &((const AgentActivity *)context)->refusals.items[index];
    const AgentEvent *event = &refusal->event;
    Role state = list_role(role, states[refusal->state].role), muted = list_role(role, ROLE_MUTED);
    pen_printf(pen, state, "%s ", refusal->state == HOST_WAITS ? glyph(GLYPH_HOLD) : " ");
    list_cell(pen, muted, TIME_WIDTH, moment(refusal->at));
    list_cell(pen, state, RULE_WIDTH,
              refusal->host ? states[refusal->state].word
              : event->rule ? event->rule
                            : event->act);
    const char *times = refusal->times > 1 ? frame_printf("x%zu", refusal->times) : "";
    /* The end of a name says whose it is. */
    list_path_cell(pen, role, int_max(1, pen_room(pen) - (int)strlen(times) - 2),
                   refusal->host ? refusal->host : event->target);
    pen_text(pen, muted, times);
}

static void draw_refusals(AgentsView *view, Rect box)
{
    const Happening *refusal = agents_selected_refusal(view);
    box_pane(box, "Last refused", &view->focus, AGENTS_REFUSALS);
    Rect inside = box_inside(box);
    if (view->failure || !refusal) {
        pager_draw_text(inside, view->failure ? ROLE_ERROR : ROLE_MUTED,
                        view->failure ? view->failure : "Nothing lately.");
        return;
    }
    const AgentEvent *event = &refusal->event;
    if (inside.height > 2 * REASON_ROWS)
        pager_draw_text(
            rect_cut_bottom(&inside, inside.height > 8 ? 2 * REASON_ROWS : REASON_ROWS), ROLE_MUTED,
            refusal->state == HOST_GIVEN ? "It is allowed now. The agent must try again."
            : refusal->host              ? event->target
                            : frame_printf("%s: %s", event->act, text_or_empty(event->reason)));
    list_draw(&view->refusals, inside, view->focus == AGENTS_REFUSALS, draw_refusal,
              agents_selected(view));
    box_caption(box, frame_printf("%d of %d", view->refusals.selected + 1, view->refusals.count));
}

static void write_deeds(Pager *text, const AgentActivity *agent)
{
    VEC_EACH (deed, &agent->deeds) {
        const AgentEvent *event = &deed->event;
        bool is_push = text_equal(event->act, "push");
        pager_begin(text, TIME_WIDTH + 2, ROLE_MUTED, "%s  ", moment(deed->at));
        pager_printf(text,
                     event->refused ? ROLE_HELD
                     : is_push      ? ROLE_PASSED
                                    : ROLE_STRONG,
                     "%s%s ", event->act, event->refused ? " refused:" : "");
        if (!is_push)
            pager_printf(text, ROLE_TEXT, "%s ", event->target);
        if (!text_equal(event->act, "end"))
            pager_add(text, is_push ? ROLE_TEXT : ROLE_MUTED, text_or_empty(event->reason));
    }
    if (!agent->deeds.len)
        pager_lines(text, 0, ROLE_MUTED, "Nothing lately.");
}

static void draw_deeds(AgentsView *view, Rect box)
{
    Pager *text = &view->deeds;
    bool at_end = text->top + text->height >= (int)text->rows.len;
    pager_clear(text);
    if (!view->shows_output)
        write_deeds(text, agents_selected(view));
    else if (view->output)
        pager_lines(text, 0, ROLE_TEXT, view->output);
    else
        pager_lines(text, 0, ROLE_MUTED,
                    "Only an agent that was started here, in the background, prints here.");
    Rect inside = box_inside(box);
    if (view->shows_output && at_end)
        text->top = int_max(0, pager_rows(text, inside.width) - inside.height);
    box_pane(box, view->shows_output ? "Output, last in the background" : "Pushes and answers",
             &view->focus, AGENTS_DEEDS);
    pager_draw_in_box(text, box, view->focus == AGENTS_DEEDS);
}

void agents_draw(void *state, Rect area)
{
    AgentsView *view = state;
    if (!view->all.len) {
        box_draw(area, "Agents", true);
        pager_draw_text(rect_inset(box_inside(area), 1, 1), view->failure ? ROLE_ERROR : ROLE_MUTED,
                        view->failure ? view->failure : NO_AGENT);
        return;
    }
    Rect box = rect_cut_top(&area, int_min(view->agents.count, area.height / 4) + 2);
    box_pane(box, "Agents", &view->focus, AGENTS_LIST);
    list_draw(&view->agents, box_inside(box), view->focus == AGENTS_LIST, draw_agent, view);
    box_scrollbar(box, view->agents.top, view->agents.count);
    draw_refusals(view, area.width >= WIDE ? rect_cut_left(&area, area.width / 2)
                                           : rect_cut_top(&area, area.height / 2));
    draw_deeds(view, area);
}
