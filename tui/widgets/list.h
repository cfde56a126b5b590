/* A list with one selected row. It holds no items, and asks only for the rows in view. */
#pragma once

#include "tui/actions.h"
#include "tui/term/draw.h"

/* Set `count`, and leave the rest zero. */
typedef struct {
    int count, selected;
    int top, height;
    const char *heading; /* a rule over the row `heading_at`, or at the nearer edge; or NULL */
    int heading_at;
} ListView;

/* `role` is ROLE_SELECTED for the selected row of a focused list, else ROLE_TEXT. */
typedef void ListDrawRow(const void *context, int index, Pen *pen, Role role);

/* For a list whose context is an array of strings. */
ListDrawRow list_draw_text;

void list_draw(ListView *list, Rect area, bool focused, ListDrawRow *draw_row, const void *context);
void list_move(ListView *list, Act act);

/* For drawing a row: the role of one part, which gives way to the selection. */
Role list_role(Role row, Role part);

/* A column of this width and a space. Text that is too long loses its end; a path, its start. */
void list_cell(Pen *pen, Role role, int width, const char *text);
void list_path_cell(Pen *pen, Role role, int width, const char *path);

/* Where a moving action leads from `position`, among `count` rows of which `height` are in view. */
int list_step(int position, int count, int height, Act act);
