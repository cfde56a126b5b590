/* One row of History, and one of its list of approvals. */
#include "app/approved_file.h"
#include "app/history.h"
#include "app/query.h"
#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "engine/workspace/agent_origin.h"
#include "tui/views/history/state.h"

enum { STATE_WIDTH = 10, DECISION_WIDTH = 9, ORIGIN_WIDTH = 11, ROOMY = 110 };

static Role decision_role(DecisionState state)
{
    static const Role roles[] = {ROLE_MUTED, ROLE_PASSED, ROLE_BLOCKED, ROLE_MUTED};
    return roles[state];
}

static void draw_time(const HistoryRow *row, Pen *pen, Role role)
{
    const char *time = frame_printf("%-16.16s", clock_shown(frame_arena(), row->at));
    pen_printf(pen, list_role(role, ROLE_MUTED), "%s ",
               time + (pen->width >= ROOMY ? 0 : strlen("2026-")));
}

static void draw_verdict(const HistoryRow *row, Pen *pen, Role role)
{
    const VerdictLook *look = &verdict_looks[row->verdict];
    list_cell(pen, list_role(role, look->role), STATE_WIDTH - 1,
              frame_printf("%s %s", glyph(look->sign), row->state));
    list_cell(pen, list_role(role, row->has_lapsed ? ROLE_HELD : decision_role(row->decision)),
              DECISION_WIDTH, history_row_standing(row));
}

static void draw_event(const HistoryRow *row, Pen *pen, Role role)
{
    DecisionState state = DECISION_NONE;
    decision_state_find(row->state, &state);
    bool refused = text_ends(row->state, "refused");
    list_cell(pen, list_role(role, refused ? ROLE_HELD : decision_role(state)),
              STATE_WIDTH + DECISION_WIDTH,
              frame_printf("%s %s", glyph(refused ? GLYPH_BLOCK : GLYPH_NOTE), row->state));
}

void history_draw_row(const void *context, int index, Pen *pen, Role role)
{
    const HistoryRow *row = &((const Browser *)context)->feed.rows.items[index];
    bool roomy = pen->width >= ROOMY;
    Role muted = list_role(role, ROLE_MUTED);
    draw_time(row, pen, role);
    (row->has_verdict ? draw_verdict : draw_event)(row, pen, role);
    AgentName agent;
    bool is_agents = agent_origin_read(frame_arena(), row->origin, &agent);
    const char *origin = row->has_verdict ? row->origin : "";
    if (roomy) {
        list_cell(pen, muted, ORIGIN_WIDTH,
                  *row->agent ? row->agent
                  : is_agents ? AGENT_ORIGIN
                              : origin);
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
        pen_shortened(pen, role, frame_printf("%s: ", row->name));
    if (row->is_rehearsal)
        pen_text(pen, list_role(role, ROLE_STRONG), "try: ");
    if (row->earlier && !row->decision)
        pen_printf(pen, list_role(role, ROLE_STRONG), "(%s before) ",
                   decision_state_name(row->earlier));
    if (row->has_verdict)
        pen_shortened(pen, role, row->title);
    else
        pen_shortened(pen, muted,
                      frame_printf("by %s%s%s", row->origin, *row->title ? ": " : "",
                                   history_event_note(frame_arena(), row)));
}

void history_draw_approval(const void *context, int index, Pen *pen, Role role)
{
    static const Role roles[] = {
        [CODE_GONE] = ROLE_MUTED, [CODE_CHANGED] = ROLE_HELD, [CODE_UNCHANGED] = ROLE_PASSED};
    const HistoryRow *row = &((const Browser *)context)->feed.rows.items[index];
    draw_time(row, pen, role);
    list_cell(pen, list_role(role, roles[row->code]), STATE_WIDTH - 1,
              approved_file_state_name(row->code));
    list_path_cell(pen, list_role(role, ROLE_ACCENT), pen_room(pen) * 2 / 5,
                   *row->path ? query_short_path(frame_arena(), row->path) : row->name);
    if (row->has_lapsed)
        pen_text(pen, list_role(role, ROLE_HELD), "lapsed ");
    pen_shortened(pen, role,
                  frame_printf("%s%s%s", row->decided_by, *row->note ? ": " : "", row->note));
}
