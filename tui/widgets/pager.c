#include "tui/widgets/pager.h"

#include "tui/text/find.h"
#include "tui/widgets/box.h"
#include "tui/widgets/list.h"

#include <ctype.h>

enum { MARGIN = 1 };

Pager *pager_paragraph(Pager *pager, int indent)
{
    size_t at = pager->text.size;
    VEC_PUSH(NULL, &pager->paragraphs, (PagerLine){at, at, indent});
    pager->width = 0;
    return pager;
}

static void add_bytes(Pager *pager, Role role, Bytes bytes)
{
    if (!pager->paragraphs.len)
        pager_paragraph(pager, 0);
    spans_add(&pager->spans, pager->text.size, role);
    buf_add(&pager->text, bytes.data, bytes.size);
    pager->paragraphs.items[pager->paragraphs.len - 1].end = pager->text.size;
    pager->width = 0;
}

void pager_add(Pager *pager, Role role, const char *text)
{
    add_bytes(pager, role, bytes_of(text));
}

void pager_printf(Pager *pager, Role role, const char *format, ...)
{
    AUTO_BUF Buf text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    add_bytes(pager, role, buf_bytes(&text));
}

void pager_lines(Pager *pager, int indent, Role role, const char *text)
{
    do {
        size_t size = strcspn(text, "\n");
        bool crlf = size && text[size] && text[size - 1] == '\r';
        pager_begin(pager, indent, ROLE_TEXT, "%*s", indent, "");
        add_bytes(pager, role, (Bytes){text, size - crlf});
        text += size + (text[size] == '\n');
    } while (*text);
}

void pager_sentence(Pager *pager, Role role, const char *message)
{
    AUTO_FREE char *sentence = mem_printf("%s.", message);
    /* A first word that may be a path or a name keeps its case. */
    if (sentence[strspn(sentence, "abcdefghijklmnopqrstuvwxyz")] == ' ')
        sentence[0] = (char)toupper((unsigned char)sentence[0]);
    pager_lines(pager, 0, role, sentence);
}

void pager_make_item(Pager *pager, size_t paragraph)
{
    pager->items++;
    pager->chosen = int_max(1, pager->chosen);
    for (; paragraph < pager->paragraphs.len; paragraph++)
        pager->paragraphs.items[paragraph].item = pager->items;
}

/* Breaks after a space where that wastes under half of the row, and never drops a character. */
static size_t row_size(Bytes rest, int columns)
{
    size_t fit = cell_fit(rest, columns);
    if (fit == rest.size)
        return fit;
    if (!fit)
        return cell_read(rest, 0).size;
    for (size_t at = fit; at > fit / 2; at--)
        if (rest.data[at] == ' ')
            return at + 1;
    return fit;
}

int pager_rows(Pager *pager, int width)
{
    if (width == pager->width)
        return (int)pager->rows.len;
    int columns = int_max(1, width - 2 * MARGIN);
    pager->width = width;
    pager->rows.len = 0;
    VEC_EACH (paragraph, &pager->paragraphs) {
        PagerLine row = {.end = paragraph->start, .item = paragraph->item};
        do {
            row.start = row.end;
            Bytes rest = {buf_text(&pager->text) + row.start, paragraph->end - row.start};
            row.end += row_size(rest, columns - row.indent);
            VEC_PUSH(NULL, &pager->rows, row);
            row.indent = int_min(paragraph->indent, columns / 2);
        } while (row.end < paragraph->end);
    }
    return (int)pager->rows.len;
}

void pager_draw(Pager *pager, Rect area, bool focused)
{
    int rows = pager_rows(pager, area.width);
    pager->height = area.height;
    pager->top = int_clamp(pager->top, 0, rows - area.height);
    for (int at = 0; at < area.height && pager->top + at < rows; at++) {
        const PagerLine *row = &pager->rows.items[pager->top + at];
        Pen margin = pen_at(area, at), pen = pen_at(rect_inset(area, MARGIN, 0), at);
        if (focused && row->item && row->item == pager->chosen)
            pen_text(&margin, ROLE_ACCENT, glyph(GLYPH_BAR));
        pen.x += row->indent;
        pen.width -= row->indent;
        spans_draw(&pager->spans, &pen, buf_text(&pager->text), row->start, row->end);
    }
}

void pager_draw_in_box(Pager *pager, Rect box, bool focused)
{
    pager_draw(pager, box_inside(box), focused);
    box_scrollbar(box, pager->top, (int)pager->rows.len);
}

typedef struct {
    int first, last;
} RowRange;

static RowRange chosen_rows(const Pager *pager)
{
    RowRange range = {-1, -1};
    for (int row = 0; row < (int)pager->rows.len; row++)
        if (pager->rows.items[row].item == pager->chosen) {
            range.first = range.first < 0 ? row : range.first;
            range.last = row;
        }
    return range;
}

/* Fails, leaving it to scrolling, while part of the chosen item is still out of view that way. */
static bool choose_neighbour(Pager *pager, int step)
{
    RowRange rows = chosen_rows(pager);
    bool unseen = step > 0 ? rows.last >= pager->top + pager->height : rows.first < pager->top;
    if (unseen || pager->chosen + step < 1 || pager->chosen + step > pager->items)
        return false;
    pager->chosen += step;
    rows = chosen_rows(pager);
    pager->top = int_min(int_max(pager->top, rows.last - pager->height + 1), rows.first);
    return true;
}

void pager_move(Pager *pager, Act act)
{
    bool by_row = act == ACT_UP || act == ACT_DOWN;
    if (pager->items && by_row && choose_neighbour(pager, act == ACT_DOWN ? 1 : -1))
        return;
    int positions = int_max(1, (int)pager->rows.len - pager->height + 1);
    pager->top = list_step(pager->top, positions, pager->height, act);
    if (!pager->items)
        return;
    RowRange rows = chosen_rows(pager);
    int bottom = int_min(pager->top + pager->height, (int)pager->rows.len);
    if (act == ACT_TOP || act == ACT_HOME)
        pager->chosen = 1;
    else if (act == ACT_BOTTOM || act == ACT_END)
        pager->chosen = pager->items;
    else if (rows.last < pager->top || rows.first >= bottom)
        for (int row = bottom - 1; row >= pager->top; row--)
            if (pager->rows.items[row].item)
                pager->chosen = pager->rows.items[row].item;
}

static int row_at(const Pager *pager, size_t offset)
{
    size_t row = 0;
    while (row + 1 < pager->rows.len && pager->rows.items[row].end <= offset)
        row++;
    return (int)row;
}

bool pager_find(Pager *pager, const char *text, bool backwards)
{
    if (!pager->rows.len)
        return false;
    size_t from = pager->rows.items[int_clamp(pager->top, 0, (int)pager->rows.len - 1)].start;
    if (pager->found > from && row_at(pager, pager->found - 1) < pager->top + pager->height)
        from = pager->found - backwards;
    size_t at = find_round(buf_bytes(&pager->text), from, text, backwards);
    if (at == pager->text.size)
        return false;
    int row = row_at(pager, at);
    pager->found = at + 1;
    pager->top = int_max(0, row - pager->height / 2);
    if (pager->rows.items[row].item)
        pager->chosen = pager->rows.items[row].item;
    return true;
}

void pager_draw_text(Rect area, Role role, const char *text)
{
    AUTO_PAGER Pager pager = {0};
    pager_lines(&pager, 0, role, text);
    pager_draw(&pager, area, false);
}

void pager_clear(Pager *pager)
{
    buf_drop(&pager->text, pager->text.size);
    pager->spans.len = pager->paragraphs.len = 0;
    pager->items = pager->width = 0;
}

void pager_free(Pager *pager)
{
    buf_free(&pager->text);
    VEC_FREE(&pager->spans);
    VEC_FREE(&pager->paragraphs);
    VEC_FREE(&pager->rows);
    *pager = (Pager){0};
}
