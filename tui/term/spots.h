/* What a click does where. Whatever draws a thing adds its spot, so spots match the last frame. */
#pragma once

#include "tui/term/keys.h"
#include "tui/term/rect.h"

/* A spot calls `click` if it has one, and then presses its key. */
typedef struct Spot {
    Rect area;
    void (*click)(const struct Spot *spot, int x, int y);
    void *context;
    unsigned value; /* for `click` */
    Key key;
    int presses;
} Spot;

void spots_add(Spot spot);

/* A click in the area stores `value` in an enum, such as the one that says which pane has the
 * focus. */
void spots_add_choice(Rect area, unsigned *choice, unsigned value);

void spots_clear(void);

/* Those at the cell, the first drawn first. It returns how many of at most `most` there are. */
size_t spots_at(int x, int y, Spot *found, size_t most);
