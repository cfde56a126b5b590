#include "tui/widgets/field.h"

bool field_press(Document *line, Key key, size_t limit)
{
    if (actions_has_key(ACT_ERASE_SEARCH, key))
        document_replace(line, 0, line->cursor, bytes_of(""));
    else if (!keys_is_printable(key))
        edit_apply(line, actions_for_widget(key));
    else if (line->text.size < limit)
        edit_type_key(line, key);
    else
        return false;
    return true;
}

bool field_paste(Document *line, Bytes text, const char *line_end, size_t limit)
{
    AUTO_BUF Buf flat = {0};
    for (size_t at = 0; at < text.size; at++)
        if (text.data[at] == '\n')
            buf_add_text(&flat, line_end);
        else if (text.data[at] != '\r')
            buf_add(&flat, strchr("\t", text.data[at]) ? " " : text.data + at, 1);
    if (line->text.size + flat.size > limit)
        return false;
    document_replace(line, line->cursor, 0, buf_bytes(&flat));
    return true;
}

bool field_is_entered(const InputEvent *paste)
{
    Bytes text = paste->text;
    return !paste->marked && text.size &&
           memchr(text.data, '\n', text.size) == text.data + text.size - 1;
}

Pen field_draw(const Document *line, Rect row, Role role, bool typing)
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
