#include "tui/text/outline.h"

#include "engine/base/text.h"

/* A form feed sets Python's count of the indentation back to nothing. */
static size_t indent_before(const Document *document, size_t line, size_t at)
{
    const char *text = buf_text(&document->text);
    const char *start = text + document_line_start(document, line);
    const char *feed = memrchr(start, '\f', (size_t)(text + at - start));
    return (size_t)(text + at - (feed ? feed + 1 : start));
}

void outline_read(Outline *outline, const Document *document, const CodeSpans *spans)
{
    const char *text = buf_text(&document->text);
    size_t brackets = 0, previous_end = spans->len ? spans->items[0].start : 0;
    outline->len = 0;
    VEC_EACH (span, spans) {
        bool continued = brackets || memchr(text + previous_end, '\\', span->start - previous_end);
        previous_end = span->end;
        if (span->kind == SPAN_COMMENT)
            continue;
        size_t line = document_line_at(document, span->start);
        char first = text[span->start];
        if (!outline->len ||
            (!continued && (int)line > outline->items[outline->len - 1].lines.last))
            VEC_PUSH(
                NULL, outline,
                (Statement){{(int)line}, indent_before(document, line, span->start), first == '@'});
        Statement *statement = &outline->items[outline->len - 1];
        statement->lines.last = (int)document_line_at(document, span->end - 1);
        if (span->kind == SPAN_KEYWORD && text_starts(text + span->start, "def"))
            statement->defines = true;
        if (span->kind == SPAN_OPERATOR && strchr("([{", first))
            brackets++;
        else if (span->kind == SPAN_OPERATOR && strchr(")]}", first) && brackets)
            brackets--;
    }
}

static int compare_line(const void *line, const void *statement)
{
    return *(const int *)line - ((const Statement *)statement)->lines.first;
}

bool outline_function(const Outline *outline, int line, LineRange *lines)
{
    if (!outline->len)
        return false;
    const Statement *head =
        bsearch(&line, outline->items, outline->len, sizeof *head, compare_line);
    const Statement *end = outline->items + outline->len;
    while (head && head < end && head->decorator)
        head++;
    if (!head || head == end || !head->defines)
        return false;
    *lines = head->lines;
    for (const Statement *inner = head + 1; inner < end && inner->indent > head->indent; inner++)
        lines->last = inner->lines.last;
    return true;
}
