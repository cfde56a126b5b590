/* Drawing. Every character on the screen goes through pen_write, which clips it and spells out
 * whatever is hidden, so no text can move a border or reach the terminal as an escape. */
#pragma once

#include "engine/base/arena.h"
#include "tui/term/cell.h"
#include "tui/term/rect.h"
#include "tui/term/theme.h"

/* Writes along one row. */
typedef struct {
    int x, y, width;
    int column; /* how far the text has got */
    int scroll; /* columns of it that lie to the left of the row */
} Pen;

/* A row outside the area gives a pen that draws nothing. */
Pen pen_at(Rect area, int row);
int pen_room(const Pen *pen);

void pen_write(Pen *pen, Role role, Bytes bytes);
void pen_text(Pen *pen, Role role, const char *text);
#define pen_printf(pen, role, ...) pen_text(pen, role, frame_printf(__VA_ARGS__))

/* Ends with an ellipsis if the text does not fit. */
void pen_shortened(Pen *pen, Role role, const char *text);

/* Repeats a one-column text to the row's end. */
void pen_fill(Pen *pen, Role role, const char *text);

/* On the area's first row. */
void draw_centred(Rect area, Role role, const char *text);

/* Repeats a one-column text all over the area. */
void draw_fill(Rect area, Role role, const char *text);

/* Gives what is already drawn there one role, as behind a dialog. */
void draw_restyle(Rect area, Role role);

/* What is drawn on one row of the screen. */
const char *draw_read_row(int y);

/* For the texts of one frame. They last until the next begins. */
Arena *frame_arena(void);
#define frame_printf(...) arena_printf(frame_arena(), __VA_ARGS__)

/* A frame starts blank, with no cursor and no spots, and only what changed is sent to the terminal.
 */
Rect draw_begin(void);
void draw_cursor(int x, int y);
void draw_no_cursor(void);
void draw_end(void);
