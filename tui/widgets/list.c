#include "tui/widgets/list.h"

#include "tui/term/glyph.h"
#include "tui/term/spots.h"

#include <stdlib.h>

void list_draw(ListView *list, Rect area, bool focused, ListDrawRow *draw_row, const void *context)
{
    Rect whole = area;
    bool has_heading = list->heading && area.height > 1;
    area.height -= has_heading;
    list->height = area.height;
    list->selected = int_clamp(list->selected, 0, list->count - 1);
    list->top = int_clamp(list->top, list->selected - area.height + 1, list->selected);
    list->top = int_clamp(list->top, 0, list->count - area.height);
    int parting =
        has_heading ? int_clamp(list->heading_at - list->top, 0, area.height) : area.height;
    if (has_heading) {
        Pen pen = pen_at(whole, parting);
        pen_printf(&pen, ROLE_STRONG, "  %s ", list->heading);
        pen_fill(&pen, ROLE_BORDER, "-");
    }
    for (int row = 0; row < area.height && list->top + row < list->count; row++) {
        bool selected = list->top + row == list->selected;
        Role role = selected && focused ? ROLE_SELECTED : ROLE_TEXT;
        Pen pen = pen_at(whole, row + (row >= parting));
        pen_printf(&pen, focused ? role : ROLE_MUTED, "%s ", selected ? glyph(GLYPH_POINTER) : " ");
        draw_row(context, list->top + row, &pen, role);
        pen_fill(&pen, role, " ");
        int steps = list->top + row - list->selected;
        spots_add(
            (Spot){{area.x, pen.y, area.width, 1}, .key = steps < 0 ? K_UP : K_DOWN, abs(steps)});
    }
}

void list_draw_text(const void *context, int index, Pen *pen, Role role)
{
    pen_shortened(pen, role, ((const char *const *)context)[index]);
}

Role list_role(Role row, Role part)
{
    return row == ROLE_SELECTED ? row : part;
}

void list_cell(Pen *pen, Role role, int width, const char *text)
{
    Pen cell = *pen;
    cell.width = int_min(pen->width, pen->column + width);
    pen_shortened(&cell, role, text);
    cell.width = int_min(pen->width, cell.width + 1);
    pen_fill(&cell, role, " ");
    pen->column += width + 1;
}

void list_path_cell(Pen *pen, Role role, int width, const char *path)
{
    Bytes rest = bytes_of(path);
    int excess = cell_width(rest) - width;
    const char *ellipsis = excess > 0 ? glyph(GLYPH_ELLIPSIS) : "";
    for (excess += cell_width(bytes_of(ellipsis)); excess > 0 && rest.size;) {
        Cell cell = cell_read(rest, 0);
        excess -= cell.width;
        rest = (Bytes){rest.data + cell.size, rest.size - cell.size};
    }
    list_cell(pen, role, width, frame_printf("%s%s", ellipsis, rest.data));
}

int list_step(int position, int count, int height, Act act)
{
    int page = int_max(1, height - 1);
    const int steps[ACT_NONE + 1] = {
        [ACT_UP] = -1,       [ACT_DOWN] = 1,    [ACT_PAGE_UP] = -page, [ACT_PAGE_DOWN] = page,
        [ACT_HOME] = -count, [ACT_END] = count, [ACT_TOP] = -count,    [ACT_BOTTOM] = count,
    };
    return int_clamp(position + steps[act], 0, count - 1);
}

void list_move(ListView *list, Act act)
{
    list->selected = list_step(list->selected, list->count, list->height, act);
}
