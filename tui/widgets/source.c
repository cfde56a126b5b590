#include "tui/widgets/source.h"

#include "tui/term/spots.h"
#include "tui/text/edit.h"
#include "tui/text/find.h"
#include "tui/widgets/box.h"
#include "tui/widgets/list.h"

#include <stdio.h>
#include <sys/param.h>

#define NEVER_RAN "never ran"

enum {
    COLOUR_BEHIND = 24 * 1024,
    COLOUR_IN_VIEW = 12 * 1024,
    COLOUR_AHEAD = 2048,
    SIDE_MARGIN = 4
};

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

/* A token's kind depends on all that comes before it, but a key cannot wait for megabytes to be
 * read. So far down, reading starts at a definition, which is seldom inside a string. */
static size_t colour_start(const Document *document, size_t top)
{
    static const char *const starts[] = {"\ndef ", "\nclass ", "\n    def "};
    if (top <= COLOUR_BEHIND)
        return 0;
    Bytes behind = {document->text.data + top - COLOUR_BEHIND, COLOUR_BEHIND};
    for (size_t i = 0; i < ARRAY_LEN(starts); i++) {
        size_t at = find_text(behind, behind.size, starts[i], true);
        if (at < behind.size)
            return top - COLOUR_BEHIND + at + 1;
    }
    return top;
}

static void colour_through(SourceView *view, int line)
{
    const Document *document = &view->document;
    size_t top = document_line_start(document, (size_t)view->top);
    size_t needed =
        document_line_start(document, (size_t)line) + document_line(document, (size_t)line).size;
    needed = MIN(needed, top + COLOUR_IN_VIEW);
    if (view->coloured_revision == document->revision && view->coloured_start <= top &&
        view->coloured_end >= needed)
        return;
    size_t start = view->coloured_start = colour_start(document, top);
    size_t end = view->coloured_end = MIN(document->text.size, needed + COLOUR_AHEAD);
    AUTO_ARENA Arena arena = {0};
    CodeSpans spans =
        language_python.spans(&arena, (Bytes){buf_text(&document->text) + start, end - start});
    view->colours.len = 0;
    VEC_EACH (span, &spans) {
        span->start += start;
        span->end += start;
        spans_add(&view->colours, span->start, span_roles[span->kind]);
    }
    spans_add(&view->colours, end, ROLE_TEXT);
    outline_read(&view->outline, document, &spans);
    view->coloured_revision = document->revision;
}

typedef struct {
    bool never_ran;
    const char *remark; /* or NULL */
} RowLook;

/* Findings come worst first. */
Role source_draw_mark(Pen *pen, const FindingList *findings, int line)
{
    VEC_EACH (finding, findings)
        if (finding->line == line && !finding->file && finding->action != ACTION_NOTE) {
            pen_text(pen, source_mark_role(finding->action), source_mark_glyph(finding->action));
            return source_mark_role(finding->action);
        }
    pen->column++;
    return ROLE_LINE_NUMBER;
}

static void draw_gutter(const SourceView *view, Pen pen, int line, SourceLook look, RowLook row)
{
    Pen first = pen;
    pen_text(&first, ROLE_NOTICE, row.remark && !row.never_ran ? glyph(GLYPH_NOTE) : " ");
    Role role = source_draw_mark(&pen, look.findings, line + 1);
    if (look.current_line && line == cursor_line(view))
        role = look.cursor ? ROLE_STRONG : ROLE_SELECTED;
    int number = line + 1;
    if (look.numbers && look.numbers->len)
        number = (size_t)number < look.numbers->len ? look.numbers->items[number] : 0;
    pen_printf(&pen, role, "%*.0d", pen.width - 3, number);
    pen_text(&pen, ROLE_NOTICE, row.never_ran ? glyph_frame(FRAME_DASHED)->vertical : " ");
    pen_text(&pen, ROLE_ACCENT, view->left ? glyph(GLYPH_MORE_LEFT) : " ");
}

/* One for each of the rows in view. */
static RowLook *look_at_rows(const SourceView *view, SourceLook look, int rows)
{
    RowLook *looks = arena_alloc(frame_arena(), (size_t)(rows + 1) * sizeof *looks);
    VEC_EACH (finding, look.findings) {
        if (finding->rule != RULE_NEVER_RAN || finding->file)
            continue;
        LineRange lines = {finding->line - 1, finding->line - 1};
        outline_function(&view->outline, lines.first, &lines);
        int first = lines.first - view->top, last = lines.last - view->top;
        for (int row = int_max(0, first); row <= last && row < rows; row++)
            looks[row] = (RowLook){true, row == first ? NEVER_RAN : NULL};
    }
    for (int row = 0; look.remark && row < rows; row++) {
        const char *remark = look.remark(look.context, view->top + row + 1);
        looks[row].remark = remark ? remark : looks[row].remark;
    }
    return looks;
}

static void draw_line(const SourceView *view, Rect text, int row, const char *remark)
{
    enum { GAP = 2 };
    const char *all = buf_text(&view->document.text);
    int unmeasured = edit_unmeasured(&view->document);
    Bytes bytes =
        edit_measured(document_line(&view->document, (size_t)view->top + (size_t)row), unmeasured);
    size_t start = (size_t)(bytes.data - all);
    Pen pen = pen_at(text, row);
    pen.scroll = view->left - unmeasured;
    /* Code pushed off to the right must not go unnoticed. */
    bool cut = cell_fit(bytes, pen_room(&pen)) < bytes.size;
    pen.width -= cut;
    spans_draw(&view->colours, &pen, all, start, start + bytes.size);
    /* At the edge, where it does not pass for code. */
    if (remark && pen_room(&pen) >= GAP + (int)sizeof NEVER_RAN - 1) {
        pen.column += int_max(GAP, pen_room(&pen) - cell_width(bytes_of(remark)) - 1);
        pen_shortened(&pen, ROLE_NOTICE, remark);
    }
    Pen edge = pen_at(rect_cut_right(&text, 1), row);
    pen_text(&edge, ROLE_TITLE_FOCUSED, cut ? glyph(GLYPH_MORE_RIGHT) : "");
}

static void put_cursor(const Spot *spot, int x, int y)
{
    SourceView *view = spot->context;
    edit_go_to(&view->document, (size_t)(view->top + y - spot->area.y),
               view->left + x - spot->area.x);
}

void source_draw(SourceView *view, Rect box, SourceLook look)
{
    const FindingList none = {0};
    look.findings = look.findings ? look.findings : &none;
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
    view->left = int_max(view->left, edit_unmeasured(&view->document));
    spots_add((Spot){text, put_cursor, view});

    int rows = int_min(text.height, line_count(view) - view->top);
    colour_through(view, view->top + int_max(0, rows - 1));
    const RowLook *looks = look_at_rows(view, look, rows);
    for (int row = 0; row < rows; row++) {
        draw_gutter(view, pen_at(gutter, row), view->top + row, look, looks[row]);
        draw_line(view, text, row, looks[row].remark);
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

bool source_find(SourceView *view, const char *text, bool backwards)
{
    Document *document = &view->document;
    size_t size = strlen(text),
           from = document->cursor - (backwards ? MIN(size, document->cursor) : 0);
    size_t at = find_round(buf_bytes(&document->text), from, text, backwards);
    if (at == document->text.size)
        return false;
    document->cursor = at + size;
    view->left = 0;
    if (cursor_line(view) < view->top || cursor_line(view) >= view->top + view->height)
        view->top = cursor_line(view) - view->height / 2;
    return true;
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
