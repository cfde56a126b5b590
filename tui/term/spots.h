/* What a click does where. Whatever draws a thing adds its spot, so spots match the last frame. */
#pragma once

#include "tui/term/keys.h"
#include "tui/term/rect.h"

/* A spot makes its choice and calls `click`, if it has those, and then presses its key. */
typedef struct Spot {
    Rect area;
    void (*click)(const struct Spot *spot, int x, int y);
    void *context;
    unsigned *choice, value; /* an enum, and what to store there */
    Key key;
    int presses;
} Spot;

void spots_add(Spot spot);

void spots_clear(void);

/* Those at the cell, the first drawn first. It returns how many of at most `most` there are. */
size_t spots_at(int x, int y, Spot *found, size_t most);
