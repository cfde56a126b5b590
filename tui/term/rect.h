/* Areas of the screen, and the arithmetic of laying them out. */
#pragma once

typedef struct {
    int x, y, width, height;
} Rect;

static inline int int_min(int a, int b)
{
    return a < b ? a : b;
}

static inline int int_max(int a, int b)
{
    return a > b ? a : b;
}

/* `low` wins where the bounds cross. */
static inline int int_clamp(int value, int low, int high)
{
    return int_max(low, int_min(value, high));
}

/* Each cuts a strip off one side of `rect` and returns it. */
Rect rect_cut_top(Rect *rect, int height);
Rect rect_cut_bottom(Rect *rect, int height);
Rect rect_cut_left(Rect *rect, int width);
Rect rect_cut_right(Rect *rect, int width);

Rect rect_inset(Rect rect, int columns, int rows);
Rect rect_centre(Rect within, int width, int height);
