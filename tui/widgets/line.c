#include "tui/widgets/line.h"

void line_flatten(Buf *line, Bytes text, const char *line_end)
{
    for (size_t at = 0; at < text.size; at++)
        if (text.data[at] == '\n')
            buf_add_text(line, line_end);
        else if (text.data[at] != '\r')
            buf_add(line, strchr("\t", text.data[at]) ? " " : text.data + at, 1);
}

Pen line_draw(const Document *line, Rect row, Role role, bool typing)
{
    Pen pen = pen_at(row, 0);
    if (typing) {
        int column = edit_column(line);
        pen.scroll = int_max(0, column - row.width + 1);
        draw_cursor(row.x + column - pen.scroll, row.y);
    }
    pen_write(&pen, role, buf_bytes(&line->text));
    return pen;
}
