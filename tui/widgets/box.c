#include "tui/widgets/box.h"

#include "tui/term/spots.h"

#include <stdint.h>

static Rect last_focused;

static void draw_row(Rect area, int row, Role role, const char *left, const char *middle,
                     const char *right)
{
    Pen last = pen_at(rect_cut_right(&area, 1), row), pen = pen_at(area, row);
    pen_text(&pen, role, left);
    pen_fill(&pen, *middle == ' ' ? ROLE_TEXT : role, middle);
    pen_text(&last, role, right);
}

void box_frame(Rect area, BorderKind kind, Role role)
{
    const Border *frame = glyph_frame(kind);
    draw_row(area, 0, role, frame->top_left, frame->horizontal, frame->top_right);
    for (int row = 1; row < area.height - 1; row++)
        draw_row(area, row, role, frame->vertical, " ", frame->vertical);
    draw_row(area, area.height - 1, role, frame->bottom_left, frame->horizontal,
             frame->bottom_right);
}

Pen box_draw(Rect area, const char *title, bool focused)
{
    if (focused)
        last_focused = area;
    box_frame(area, FRAME_ROUND, focused ? ROLE_BORDER_FOCUSED : ROLE_BORDER);
    Pen pen = pen_at(rect_inset(area, 1, 0), 0);
    pen_text(&pen, ROLE_TEXT, " ");
    pen.width--;
    pen_shortened(&pen, focused ? ROLE_TITLE_FOCUSED : ROLE_TITLE, title);
    pen.width++;
    pen_text(&pen, ROLE_TEXT, " ");
    return pen;
}

Pen box_pane(Rect area, const char *title, unsigned *focus, unsigned value)
{
    spots_add((Spot){area, .choice = focus, value});
    return box_draw(area, title, *focus == value);
}

Rect box_focused(void)
{
    return last_focused;
}

Rect box_inside(Rect area)
{
    return rect_inset(area, 1, 1);
}

void box_caption(Rect area, const char *text)
{
    Rect edge = rect_inset(area, 2, 0);
    Pen pen = pen_at(rect_cut_right(&edge, cell_width(bytes_of(text)) + 2), area.height - 1);
    pen_printf(&pen, ROLE_MUTED, " %s ", text);
}

void box_scrollbar(Rect area, int top, int total)
{
    Rect track = rect_inset(rect_cut_right(&area, 1), 0, 1);
    if (total <= track.height || !track.height)
        return;
    int size = int_max(1, track.height * track.height / total);
    int travel = track.height - size;
    int start = int_min(travel, (int)((int64_t)travel * top / (total - track.height)));
    rect_cut_top(&track, start);
    draw_fill(rect_cut_top(&track, size), ROLE_TEXT, glyph(GLYPH_THUMB));
}
