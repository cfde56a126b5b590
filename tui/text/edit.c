#include "tui/text/edit.h"

#include "engine/base/line.h"
#include "engine/base/text.h"
#include "tui/term/cell.h"
#include "tui/term/rect.h"

#include <ctype.h>
#include <sys/param.h>

#define INDENT "    "

typedef struct {
    size_t number, start, end;
    Bytes text;
} Line;

static Line cursor_line(const Document *document)
{
    Line line = {.number = document_line_at(document, document->cursor)};
    line.start = document_line_start(document, line.number);
    line.text = document_line(document, line.number);
    line.end = line.start + line.text.size;
    return line;
}

static int unmeasured_before(size_t offset)
{
    enum { PIECE = 512 };
    return int_max(0, (int)(offset / PIECE) - 1) * PIECE;
}

int edit_unmeasured(const Document *document)
{
    return unmeasured_before(document->cursor - cursor_line(document).start);
}

Bytes edit_measured(Bytes line, int unmeasured)
{
    enum { MOST_CONTINUED = 3 };
    line = line_skip(line, MIN(line.size, (size_t)unmeasured));
    for (int i = 0; unmeasured && i < MOST_CONTINUED && line.size && (*line.data & 0xc0) == 0x80;
         i++)
        line = line_skip(line, 1);
    return line;
}

static size_t cell_end(const Line *line, size_t at)
{
    return at + cell_read((Bytes){line->text.data + (at - line->start), line->end - at}, 0).size;
}

static size_t left_of_cursor(const Document *document, const Line *line)
{
    if (document->cursor == line->start) {
        size_t above = line->number - 1;
        return line->number
                   ? document_line_start(document, above) + document_line(document, above).size
                   : 0;
    }
    size_t at = line->end - edit_measured(line->text, edit_unmeasured(document)).size;
    while (at < line->end && cell_end(line, at) < document->cursor)
        at = cell_end(line, at);
    return at;
}

static size_t right_of_cursor(const Document *document, const Line *line)
{
    if (document->cursor < line->end)
        return cell_end(line, document->cursor);
    bool last = line->number + 1 == document_line_count(document);
    return last ? document->cursor : document_line_start(document, line->number + 1);
}

static bool in_word(const Document *document, size_t at)
{
    unsigned char byte = (unsigned char)document->text.data[at];
    return byte >= 0x80 || byte == '_' || isalnum(byte);
}

static size_t word_left(const Document *document, const Line *line)
{
    size_t at = document->cursor;
    if (at == line->start)
        return left_of_cursor(document, line);
    while (at > line->start && !in_word(document, at - 1))
        at--;
    while (at > line->start && in_word(document, at - 1))
        at--;
    return at;
}

static size_t word_right(const Document *document, const Line *line)
{
    size_t at = document->cursor;
    if (at >= line->end)
        return right_of_cursor(document, line);
    while (at < line->end && !in_word(document, at))
        at++;
    while (at < line->end && in_word(document, at))
        at++;
    return at;
}

static void indent(Document *document, const Line *line)
{
    size_t cursor = document->cursor;
    Bytes step = bytes_of(line->text.data[0] == '\t' ? "\t" : INDENT);
    document_replace(document, line->start, 0, step);
    document->cursor = cursor + step.size;
}

static void dedent(Document *document, const Line *line)
{
    size_t cursor = document->cursor, size = 0;
    while (size < sizeof INDENT - 1 && line->text.data[size] == ' ')
        size++;
    if (line->text.data[0] == '\t')
        size = 1;
    document_replace(document, line->start, size, bytes_of(""));
    document->cursor = cursor > line->start + size ? cursor - size : line->start;
}

static size_t destination(const Document *document, const Line *line, Act act)
{
    switch (act) {
    case ACT_LEFT:
    case ACT_ERASE_LEFT:
        return left_of_cursor(document, line);
    case ACT_RIGHT:
    case ACT_ERASE_RIGHT:
        return right_of_cursor(document, line);
    case ACT_WORD_LEFT:
    case ACT_ERASE_WORD:
        return word_left(document, line);
    case ACT_WORD_RIGHT:
        return word_right(document, line);
    case ACT_ERASE_TO_END:
        return document->cursor < line->end ? line->end : right_of_cursor(document, line);
    case ACT_HOME:
        return line->start;
    case ACT_END:
        return line->end;
    case ACT_TOP:
        return 0;
    case ACT_BOTTOM:
        return document->text.size;
    default:
        return document->cursor;
    }
}

void edit_apply(Document *document, Act act)
{
    Line line = cursor_line(document);
    size_t from = document->cursor, to = destination(document, &line, act);
    if (act == ACT_INDENT)
        indent(document, &line);
    else if (act == ACT_DEDENT)
        dedent(document, &line);
    else if (act >= ACT_ERASE_LEFT && act <= ACT_ERASE_TO_END)
        document_replace(document, MIN(from, to), MAX(from, to) - MIN(from, to), bytes_of(""));
    else
        document->cursor = to;
}

int edit_column(const Document *document)
{
    Line line = cursor_line(document);
    int unmeasured = edit_unmeasured(document);
    line.text.size = MIN(document->cursor, line.end) - line.start;
    return unmeasured + cell_width(edit_measured(line.text, unmeasured));
}

void edit_go_to(Document *document, size_t line, int column)
{
    line = MIN(line, document_line_count(document) - 1);
    int unmeasured = unmeasured_before((size_t)column);
    Bytes whole = document_line(document, line), rest = edit_measured(whole, unmeasured);
    document->cursor = document_line_start(document, line) + whole.size - rest.size +
                       cell_fit(rest, column - unmeasured);
}

void edit_type_key(Document *document, Key key)
{
    AUTO_BUF Buf text = {0};
    text_add_codepoint(&text, key == K_ENTER ? '\n' : key);
    document_type(document, buf_bytes(&text));
}
