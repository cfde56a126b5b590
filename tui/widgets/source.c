#include "tui/widgets/source.h"

#include "tui/text/edit.h"
#include "tui/widgets/box.h"
#include "tui/widgets/list.h"

#include <stdio.h>

#define NEVER_RAN "never ran"

enum { COLOUR_AHEAD = 16 * 1024, SIDE_MARGIN = 4 };

static const Role span_roles[] = {
    [SPAN_KEYWORD] = ROLE_KEYWORD, [SPAN_NAME] = ROLE_TEXT,     [SPAN_DEFINITION] = ROLE_DEFINITION,
    [SPAN_NUMBER] = ROLE_NUMBER,   [SPAN_STRING] = ROLE_STRING, [SPAN_COMMENT] = ROLE_COMMENT,
    [SPAN_OPERATOR] = ROLE_TEXT,   [SPAN_ERROR] = ROLE_ERROR,
};

Role source_mark_role(Action action)
{
    static const Role roles[] = {
        [ACTION_NOTE] = ROLE_MUTED, [ACTION_HOLD] = ROLE_HELD, [ACTION_BLOCK] = ROLE_BLOCKED};
    return roles[action];
}

const char *source_mark_glyph(Action action)
{
    static const Glyph glyphs[] = {
        [ACTION_NOTE] = GLYPH_NOTE, [ACTION_HOLD] = GLYPH_HOLD, [ACTION_BLOCK] = GLYPH_BLOCK};
    return glyph(glyphs[action]);
}

static int line_count(const SourceView *view)
{
    return (int)document_line_count(&view->document);
}

static int cursor_line(const SourceView *view)
{
    return (int)document_line_at(&view->document, view->document.cursor);
}

/* A token's kind depends on all that comes before it and little that follows, so the text well
 * below the screen is left unread. */
static void colour_through(SourceView *view, int line)
{
    const Document *document = &view->document;
    size_t needed =
        document_line_start(document, (size_t)line) + document_line(document, (size_t)line).size;
    if (view->coloured_revision == document->revision && view->coloured_size >= needed)
        return;
    Bytes text = buf_bytes(&document->text);
    if (text.size > needed + COLOUR_AHEAD)
        text.size = needed + COLOUR_AHEAD;
    AUTO_ARENA Arena arena = {0};
    CodeSpans spans = language_python.spans(&arena, text);
    view->colours.len = 0;
    VEC_EACH (span, &spans)
        spans_add(&view->colours, span->start, span_roles[span->kind]);
    outline_read(&view->outline, document, &spans);
    view->coloured_size = text.size;
    view->coloured_revision = document->revision;
}

static void draw_gutter(const SourceView *view, Pen pen, int line, SourceLook look)
{
    /* Findings come worst first. */
    const Finding *finding = NULL;
    for (size_t i = 0; !finding && look.findings && i < look.findings->len; i++) {
        const Finding *each = &look.findings->items[i];
        if (each->line == line + 1 && !each->file && each->action != ACTION_NOTE)
            finding = each;
    }
    Role role = finding ? source_mark_role(finding->action) : ROLE_LINE_NUMBER;
    pen_text(&pen, role, finding ? source_mark_glyph(finding->action) : " ");
    if (look.current_line && line == cursor_line(view))
        role = look.cursor ? ROLE_STRONG : ROLE_SELECTED;
    pen_printf(&pen, role, "%*d", pen.width - 3, line + 1);
    pen_printf(&pen, ROLE_ACCENT, " %s", view->left ? glyph(GLYPH_MORE_LEFT) : " ");
}

typedef enum { LINE_PLAIN, LINE_DIMMED, LINE_DIMMED_HEAD } LineLook;

/* One for each of the rows in view. */
static LineLook *look_at_rows(Arena *arena, const SourceView *view, const Run *run, int rows)
{
    LineLook *looks = arena_alloc(arena, (size_t)(rows + 1) * sizeof *looks);
    for (size_t i = 0; run && i < run->never_called.len; i++) {
        LineRange lines;
        if (!outline_function(&view->outline, run->never_called.items[i].line - 1, &lines))
            continue;
        int first = lines.first - view->top, last = lines.last - view->top;
        for (int row = int_max(0, first); row <= last && row < rows; row++)
            looks[row] = row == first ? LINE_DIMMED_HEAD : LINE_DIMMED;
    }
    return looks;
}

static void draw_line(const SourceView *view, Rect text, int row, LineLook look)
{
    size_t line = (size_t)view->top + (size_t)row;
    size_t start = document_line_start(&view->document, line);
    Bytes bytes = document_line(&view->document, line);
    Pen pen = pen_at(text, row);
    pen.scroll = view->left;
    /* Code pushed off to the right must not go unnoticed. */
    bool cut = cell_fit(bytes, pen_room(&pen)) < bytes.size;
    pen.width -= cut;
    if (look == LINE_PLAIN)
        spans_draw(&view->colours, &pen, buf_text(&view->document.text), start, start + bytes.size);
    else
        pen_write(&pen, ROLE_MUTED, bytes);
    /* At the edge, where it does not pass for code. */
    if (look == LINE_DIMMED_HEAD && pen_room(&pen) > (int)sizeof NEVER_RAN) {
        pen.column += pen_room(&pen) - (int)sizeof NEVER_RAN;
        pen_text(&pen, ROLE_NOTICE, NEVER_RAN);
    }
    Pen edge = pen_at(rect_cut_right(&text, 1), row);
    pen_text(&edge, ROLE_TITLE_FOCUSED, cut ? glyph(GLYPH_MORE_RIGHT) : "");
}

void source_draw(SourceView *view, Rect box, SourceLook look)
{
    Rect text = box_inside(box);
    int digits = int_max(2, snprintf(NULL, 0, "%d", line_count(view)));
    Rect gutter = rect_cut_left(&text, digits + 3);
    int line = cursor_line(view), column = edit_column(&view->document);
    view->height = text.height;
    view->top = int_clamp(view->top, line - text.height + 1, line);
    view->top = int_clamp(view->top, 0, line_count(view) - text.height);
    view->left = int_clamp(view->left, column - text.width + SIDE_MARGIN, column - SIDE_MARGIN);
    if (column < text.width - 1)
        view->left = 0;

    int rows = int_min(text.height, line_count(view) - view->top);
    colour_through(view, view->top + int_max(0, rows - 1));
    AUTO_ARENA Arena arena = {0};
    const LineLook *looks = look_at_rows(&arena, view, look.run, rows);
    for (int row = 0; row < rows; row++) {
        draw_gutter(view, pen_at(gutter, row), view->top + row, look);
        draw_line(view, text, row, looks[row]);
    }
    box_scrollbar(box, view->top, line_count(view));
    if (look.cursor)
        draw_cursor(text.x + column - view->left, text.y + line - view->top);
}

void source_set_text(SourceView *view, Bytes text)
{
    document_replace(&view->document, 0, view->document.text.size, text);
    view->document.cursor = 0;
}

void source_show_line(SourceView *view, int line)
{
    edit_go_to(&view->document, (size_t)int_max(0, line - 1), 0);
    view->top = cursor_line(view) - view->height / 2;
}

void source_edit(SourceView *view, Act act)
{
    Document *document = &view->document;
    bool by_page = act == ACT_PAGE_UP || act == ACT_PAGE_DOWN;
    if (!by_page && act != ACT_UP && act != ACT_DOWN) {
        edit_apply(document, act);
        return;
    }
    if (document->cursor != view->goal_cursor)
        view->goal_column = edit_column(document);
    int from = cursor_line(view), to = list_step(from, line_count(view), view->height, act);
    if (by_page)
        view->top += to - from;
    edit_go_to(document, (size_t)to, view->goal_column);
    view->goal_cursor = document->cursor;
}

void source_free(SourceView *view)
{
    document_free(&view->document);
    VEC_FREE(&view->colours);
    VEC_FREE(&view->outline);
    *view = (SourceView){0};
}
