#include "tui/term/draw.h"

#include "tui/term/glyph.h"
#include "tui/term/spots.h"

#include <curses.h>
#include <stdlib.h>

static Rect cursor; /* it has no width while it is hidden */
static Arena frame;

Arena *frame_arena(void)
{
    return &frame;
}

Pen pen_at(Rect area, int row)
{
    return (Pen){area.x, area.y + row, row >= 0 && row < area.height ? area.width : 0};
}

int pen_room(const Pen *pen)
{
    return int_max(0, pen->scroll + pen->width - pen->column);
}

static void put(int x, int y, const wchar_t *text)
{
    cchar_t character;
    setcchar(&character, text, A_NORMAL, 0, NULL);
    mvadd_wch(y, x, &character);
}

static void put_cell(const Pen *pen, const Cell *cell)
{
    int start = pen->column - pen->scroll;
    bool divisible = cell->spelled || (cell->text[0] == L' ' && cell->width > 1);
    if (!divisible && start >= 0 && start + cell->width <= pen->width) {
        put(pen->x + start, pen->y, cell->text);
        return;
    }
    for (int i = int_max(0, -start); i < cell->width && start + i < pen->width; i++)
        put(pen->x + start + i, pen->y, (wchar_t[]){divisible ? cell->text[i] : L' ', 0});
}

void pen_write(Pen *pen, Role role, Bytes bytes)
{
    for (size_t at = 0; at < bytes.size && pen_room(pen) > 0;) {
        Cell cell = cell_read((Bytes){bytes.data + at, bytes.size - at}, pen->column);
        theme_select(cell.spelled ? ROLE_HIDDEN : role);
        put_cell(pen, &cell);
        pen->column += cell.width;
        at += cell.size;
    }
}

void pen_text(Pen *pen, Role role, const char *text)
{
    pen_write(pen, role, bytes_of(text));
}

void pen_shortened(Pen *pen, Role role, const char *text)
{
    Bytes bytes = bytes_of(text);
    const char *ellipsis = cell_fit(bytes, pen_room(pen)) < bytes.size ? glyph(GLYPH_ELLIPSIS) : "";
    if (*ellipsis)
        bytes.size = cell_fit(bytes, pen_room(pen) - cell_width(bytes_of(ellipsis)));
    pen_write(pen, role, bytes);
    pen_text(pen, role, ellipsis);
}

void pen_fill(Pen *pen, Role role, const char *text)
{
    while (pen_room(pen) > 0)
        pen_text(pen, role, text);
}

void draw_fill(Rect area, Role role, const char *text)
{
    for (int row = 0; row < area.height; row++) {
        Pen pen = pen_at(area, row);
        pen_fill(&pen, role, text);
    }
}

void draw_centred(Rect area, Role role, const char *text)
{
    Pen pen = pen_at(area, 0);
    pen.column = int_max(0, (area.width - cell_width(bytes_of(text))) / 2);
    pen_shortened(&pen, role, text);
}

void draw_restyle(Rect area, Role role)
{
    attr_t attributes = A_NORMAL;
    short pair = 0;
    theme_select(role);
    (attr_get)(&attributes, &pair, NULL);
    for (int row = 0; row < area.height; row++)
        mvchgat(area.y + row, area.x, area.width, attributes, pair, NULL);
}

const char *draw_read_row(int y)
{
    int most = COLS * CCHARW_MAX * (int)MB_CUR_MAX;
    char *text = arena_alloc(&frame, (size_t)most + 1);
    mvinnstr(y, 0, text, most);
    return text;
}

Rect draw_begin(void)
{
    erase();
    arena_free(&frame);
    spots_clear();
    draw_no_cursor();
    return (Rect){0, 0, COLS, LINES};
}

void draw_cursor(int x, int y)
{
    cursor = (Rect){x, y, 1, 1};
}

void draw_no_cursor(void)
{
    cursor.width = 0;
}

void draw_end(void)
{
    if (cursor.width)
        move(cursor.y, cursor.x);
    else
        curs_set(0);
    refresh();
    if (cursor.width)
        curs_set(1);
}
