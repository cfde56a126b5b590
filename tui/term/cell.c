#include "tui/term/cell.h"

#include "engine/base/text.h"

#include <langinfo.h>
#include <utf8proc.h>

enum {
    TAB_STOP = 8,   /* as Python counts indentation */
    MARK_LIMIT = 4, /* what ncurses keeps in one cell */
    IDEOGRAPHIC_SPACE = 0x3000,
};

bool cell_unicode(void)
{
    return text_equal(nl_langinfo(CODESET), "UTF-8");
}

static bool is_invisible(int32_t codepoint)
{
    const utf8proc_property_t *property = utf8proc_get_property(codepoint);
    return property->ignorable ||
           (property->category == UTF8PROC_CATEGORY_ZS && codepoint != IDEOGRAPHIC_SPACE);
}

/* Terminals disagree on what joiners and variation selectors do to a width. After a letter of a
 * script or an emoji they are left out; after ASCII they have no honest use and get spelled. */
static void attach_marks(Cell *cell, Bytes bytes)
{
    size_t kept = 1;
    for (int marks = 0; marks < MARK_LIMIT && cell->size < bytes.size; marks++) {
        if ((unsigned char)bytes.data[cell->size] < 0x80 || !cell_unicode())
            return;
        int32_t mark;
        size_t size = text_next((Bytes){bytes.data + cell->size, bytes.size - cell->size}, &mark);
        if (text_is_hidden(mark) || wcwidth(mark) != 0)
            return;
        if (!is_invisible(mark))
            cell->text[kept++] = mark;
        else if (cell->text[0] < 0x80)
            return;
        cell->size += size;
    }
}

Cell cell_read(Bytes bytes, int column)
{
    int32_t codepoint;
    Cell cell = {.size = text_next(bytes, &codepoint)};
    if (codepoint == '\t') {
        cell.width = TAB_STOP - column % TAB_STOP;
        wmemset(cell.text, L' ', (size_t)cell.width);
    } else if (!text_is_hidden(codepoint) &&
               (codepoint < 0x80 ||
                (cell_unicode() && wcwidth(codepoint) > 0 && !is_invisible(codepoint)))) {
        cell.text[0] = codepoint;
        cell.width = codepoint < 0x80 ? 1 : wcwidth(codepoint);
        attach_marks(&cell, bytes);
    } else {
        const wchar_t *escape = cell.size == 1        ? L"\\x%02x"
                                : codepoint <= 0xffff ? L"\\u%04x"
                                                      : L"\\U%08x";
        cell.spelled = true;
        cell.width = swprintf(cell.text, ARRAY_LEN(cell.text), escape,
                              cell.size == 1 ? (unsigned char)bytes.data[0] : (unsigned)codepoint);
    }
    return cell;
}

int cell_width(Bytes bytes)
{
    int width = 0;
    for (size_t at = 0; at < bytes.size;) {
        Cell cell = cell_read((Bytes){bytes.data + at, bytes.size - at}, width);
        at += cell.size;
        width += cell.width;
    }
    return width;
}

size_t cell_fit(Bytes bytes, int columns)
{
    size_t at = 0;
    for (int width = 0; at < bytes.size;) {
        Cell cell = cell_read((Bytes){bytes.data + at, bytes.size - at}, width);
        width += cell.width;
        if (width > columns)
            break;
        at += cell.size;
    }
    return at;
}
