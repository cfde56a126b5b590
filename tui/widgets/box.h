/* The frame round a pane or a dialog. Each function takes the box's outer area. */
#pragma once

#include "tui/term/draw.h"
#include "tui/term/glyph.h"

/* Draws the frame and blanks the inside. */
void box_frame(Rect area, BorderKind kind, Role role);

/* Returns a pen that stands after the title, for more on the top edge. */
Pen box_draw(Rect area, const char *title, bool focused);

/* The same for a pane, which has the focus if that enum has its value, and takes it on a click. */
Pen box_pane(Rect area, const char *title, unsigned *focus, unsigned value);

/* The last that was drawn with the focus. */
Rect box_focused(void);

Rect box_inside(Rect area);

/* At the right of the bottom edge. */
void box_caption(Rect area, const char *text);

/* On the right edge, unless all of the `total` rows are in view. */
void box_scrollbar(Rect area, int top, int total);
