#include "tui/term/rect.h"

Rect rect_cut_top(Rect *rect, int height)
{
    Rect strip = {rect->x, rect->y, rect->width, int_clamp(height, 0, rect->height)};
    rect->y += strip.height;
    rect->height -= strip.height;
    return strip;
}

Rect rect_cut_bottom(Rect *rect, int height)
{
    height = int_clamp(height, 0, rect->height);
    rect->height -= height;
    return (Rect){rect->x, rect->y + rect->height, rect->width, height};
}

Rect rect_cut_left(Rect *rect, int width)
{
    Rect strip = {rect->x, rect->y, int_clamp(width, 0, rect->width), rect->height};
    rect->x += strip.width;
    rect->width -= strip.width;
    return strip;
}

Rect rect_cut_right(Rect *rect, int width)
{
    width = int_clamp(width, 0, rect->width);
    rect->width -= width;
    return (Rect){rect->x + rect->width, rect->y, width, rect->height};
}

Rect rect_inset(Rect rect, int columns, int rows)
{
    return (Rect){rect.x + columns, rect.y + rows, int_max(0, rect.width - 2 * columns),
                  int_max(0, rect.height - 2 * rows)};
}

Rect rect_centre(Rect within, int width, int height)
{
    width = int_min(width, within.width);
    height = int_min(height, within.height);
    return (Rect){within.x + (within.width - width) / 2, within.y + (within.height - height) / 2,
                  width, height};
}
