#include "tui/changes/diff_view.h"

#include "engine/base/line.h"
#include "tui/changes/changed_words.h"
#include "tui/term/glyph.h"
#include "tui/text/find.h"
#include "tui/widgets/source.h"

#include <stdio.h>

enum { TWO_COLUMNS = 96, LONGEST_SHOWN = 2000, SHOWN_BEFORE = 100, ROWS_ABOVE_MATCH = 2 };

static const Role plain_roles[] = {ROLE_BLOCKED, ROLE_PASSED, ROLE_TEXT, ROLE_ACCENT};
static const Role marked_roles[] = {ROLE_REMOVED_WORD, ROLE_ADDED_WORD};

void diff_view_remark(DiffView *view, Role role, const char *text)
{
    VEC_PUSH(NULL, &view->lines, (ViewedLine){bytes_of(text), VIEWED_REMARK, role});
}

static void make_twins(DiffView *view, int removed, int added)
{
    ViewedLine *old = &view->lines.items[removed], *new = &view->lines.items[added];
    old->twin = added - removed;
    new->twin = removed - added;
    bool is_long = old->text.size > LONGEST_SHOWN || new->text.size > LONGEST_SHOWN;
    while (is_long && old->alike < old->text.size && old->alike < new->text.size &&
           old->text.data[old->alike] == new->text.data[old->alike])
        new->alike = ++old->alike;
}

void diff_view_add_line(DiffView *view, ViewedKind kind, Bytes text)
{
    int at = (int)view->lines.len, *next = view->next;
    VEC_PUSH(NULL, &view->lines, (ViewedLine){text, kind, plain_roles[kind], {next[0], next[1]}});
    view->largest = int_max(view->largest, int_max(next[0], next[1]));
    next[0] += kind == VIEWED_SAME || kind == VIEWED_REMOVED;
    next[1] += kind == VIEWED_SAME || kind == VIEWED_ADDED;
    if (kind == VIEWED_ADDED && view->lines.items[view->unpaired].kind == VIEWED_REMOVED)
        make_twins(view, view->unpaired++, at);
    else if (kind != VIEWED_REMOVED || !at || view->lines.items[at - 1].kind != kind)
        view->unpaired = at;
}

void diff_view_add_hunks(DiffView *view, Bytes hunks)
{
    for (Bytes text; line_next(&hunks, &text);)
        if (line_starts(text, "\\") && view->lines.len) {
            view->lines.items[view->lines.len - 1].is_unended = true;
        } else if (line_starts(text, "@@ -")) {
            VEC_PUSH(NULL, &view->hunks, (int)view->lines.len);
            diff_view_add_line(view, VIEWED_RANGE, text);
            view->next[0] = (int)strtol(text.data + strlen("@@ -"), NULL, 10);
            view->next[1] = (int)strtol(text.data + strcspn(text.data, "+"), NULL, 10);
        } else {
            diff_view_add_line(view,
                               line_starts(text, "-")   ? VIEWED_REMOVED
                               : line_starts(text, "+") ? VIEWED_ADDED
                                                        : VIEWED_SAME,
                               line_skip(text, text.size > 0));
        }
}

/* Near where it differs, if it is too long. A line end shows only where it is the difference. */
static Bytes shown_text(Arena *arena, const ViewedLine *line)
{
    Bytes text = line->text;
    if (!line->twin || line_ends(line[line->twin].text, "\r"))
        text.size -= line_ends(text, "\r");
    size_t start = line->alike > SHOWN_BEFORE ? line->alike - SHOWN_BEFORE : 0;
    while (start && (text.data[start] & 0xc0) == 0x80)
        start--;
    if (!start && text.size <= LONGEST_SHOWN && !line->is_unended)
        return text;
    Bytes rest = line_skip(text, start);
    size_t size = rest.size < LONGEST_SHOWN ? rest.size : LONGEST_SHOWN;
    while (size && size < rest.size && (rest.data[size] & 0xc0) == 0x80)
        size--;
    return bytes_of(arena_printf(
        arena, "%s%.*s%s%s", start ? arena_printf(arena, "(%zu bytes) ", start) : "", (int)size,
        rest.data,
        size < rest.size ? arena_printf(arena, " (%zu more bytes)", rest.size - size) : "",
        line->is_unended ? " (no newline)" : ""));
}

/* A file that only comes or goes needs no empty half. */
static bool has_two_columns(const DiffView *view)
{
    const ViewedLine *last = view->lines.len ? &view->lines.items[view->lines.len - 1] : NULL;
    return view->width >= TWO_COLUMNS && last && last->numbers[0] && last->numbers[1];
}

/* Draws from the area's row `first`, which may lie above it, and gives the rows that it takes. */
static int draw_side(const DiffView *view, const ViewedLine *line, size_t side, Rect area,
                     int first)
{
    AUTO_ARENA Arena arena = {0};
    Spans spans[2] = {0};
    Bytes texts[2], text = texts[side] = shown_text(&arena, line);
    if (line->twin && area.height) {
        texts[!side] = shown_text(&arena, line + line->twin);
        changed_words_mark(texts, plain_roles, marked_roles, spans);
    } else {
        spans_add(&spans[side], 0, line->role);
    }
    if (line->kind <= VIEWED_SAME) {
        int digits = snprintf(NULL, 0, "%*d", view->marks ? 2 : 1, view->largest);
        Pen gutter = pen_at(rect_cut_left(&area, digits + (view->marks ? 4 : 2)), first);
        if (view->marks && gutter.width)
            source_draw_mark(&gutter, view->marks, side ? line->numbers[side] : -1);
        if (gutter.width) {
            pen_printf(&gutter, ROLE_LINE_NUMBER, "%*d ", digits, line->numbers[side]);
            pen_printf(&gutter, line->role, "%c", "-+ "[line->kind]);
        }
    }
    int rows = 0;
    size_t at = 0;
    do {
        Bytes rest = line_skip(text, at);
        size_t size = cell_fit(rest, area.width);
        const char *space =
            line->kind == VIEWED_REMARK && size < rest.size ? memrchr(rest.data, ' ', size) : NULL;
        size = space                ? (size_t)(space + 1 - rest.data)
               : size || !rest.size ? size
                                    : cell_read(rest, 0).size;
        Pen pen = pen_at(area, first + rows++);
        spans_draw(&spans[side], &pen, text.data, at, at + size);
        at += size;
    } while (at < text.size);
    VEC_FREE(&spans[0]);
    VEC_FREE(&spans[1]);
    return rows;
}

static int draw_columns(const DiffView *view, const ViewedLine *line, Rect area, int first)
{
    if (line->kind > VIEWED_SAME || !has_two_columns(view))
        return draw_side(view, line, line->kind != VIEWED_REMOVED, area, first);
    Rect left = rect_cut_left(&area, area.width / 2), bar = rect_cut_right(&left, 1);
    int rows = line->kind == VIEWED_ADDED ? 0 : draw_side(view, line, 0, left, first);
    if (line->kind != VIEWED_REMOVED || line->twin)
        rows = int_max(rows, draw_side(view, line + line->twin, 1, area, first));
    for (int row = 0; row < rows; row++) {
        Pen pen = pen_at(bar, first + row);
        pen_text(&pen, ROLE_BORDER, glyph_frame(FRAME_ROUND)->vertical);
    }
    return rows;
}

static int draw_comment(const DiffView *view, const ViewedLine *line, Rect area, int first)
{
    const char *comment = view->comment_on ? view->comment_on(view->context, line) : NULL;
    if (!comment)
        return 0;
    AUTO_FREE char *marked = mem_printf("# %s", comment);
    return draw_side(view, &(ViewedLine){bytes_of(marked), VIEWED_REMARK, ROLE_NOTICE}, 0, area,
                     first);
}

/* In two columns, an added line stands beside its twin and takes no row of its own. */
static int draw_line(const DiffView *view, int index, Rect area, int first)
{
    const ViewedLine *line = &view->lines.items[index];
    bool is_paired = line->twin && has_two_columns(view);
    if (is_paired && line->kind == VIEWED_ADDED)
        return 0;
    rect_cut_left(&area, 1);
    int rows = draw_columns(view, line, area, first);
    if (line->kind <= VIEWED_SAME || !index)
        rows += draw_comment(view, line, area, first + rows);
    if (is_paired)
        rows += draw_comment(view, line + line->twin, area, first + rows);
    return rows;
}

static int rows_of(const DiffView *view, int index)
{
    return draw_line(view, index, (Rect){.width = view->width}, 0);
}

/* It stops at either end. */
static DiffPlace step(const DiffView *view, DiffPlace place, int rows)
{
    if (!rows_of(view, place.line))
        place = (DiffPlace){place.line + view->lines.items[place.line].twin};
    int way = rows < 0 ? -1 : 1, has = rows_of(view, place.line);
    place.row = int_min(place.row, has - 1) + rows;
    for (int next = place.line + way;
         (place.row < 0 || place.row >= has) && next >= 0 && next < (int)view->lines.len;
         next += way) {
        int its = rows_of(view, next);
        if (its) {
            place = (DiffPlace){next, place.row + (way < 0 ? its : -has)};
            has = its;
        }
    }
    place.row = int_clamp(place.row, 0, has - 1);
    return place;
}

static bool is_before(DiffPlace a, DiffPlace b)
{
    return a.line < b.line || (a.line == b.line && a.row < b.row);
}

static DiffPlace last_place(const DiffView *view)
{
    return step(view, (DiffPlace){(int)view->lines.len - 1}, INT16_MAX);
}

void diff_view_draw(DiffView *view, Rect area, bool focused)
{
    view->width = area.width;
    view->height = area.height;
    if (!view->lines.len)
        return;
    DiffPlace cursor = step(view, view->cursor, 0), top = step(view, view->top, 0);
    if (view->has_jumped)
        top = step(view, cursor, -int_min(ROWS_ABOVE_MATCH, area.height / 4));
    view->has_jumped = false;
    DiffPlace highest = step(view, cursor, 1 - area.height),
              lowest = step(view, last_place(view), 1 - area.height);
    top = is_before(lowest, top) ? lowest : top;
    view->top = is_before(cursor, top) ? cursor : is_before(top, highest) ? highest : top;
    for (int line = view->top.line, row = -view->top.row;
         line < (int)view->lines.len && row < area.height; line++) {
        Pen margin = pen_at(area, row + cursor.row);
        if (line == cursor.line && (focused || (line && !view->marks)))
            pen_text(&margin, ROLE_ACCENT, glyph(GLYPH_BAR));
        row += draw_line(view, line, area, row);
    }
}

void diff_view_move(DiffView *view, Act act)
{
    if (!view->lines.len)
        return;
    int page = int_max(1, view->height - 1) * ((act == ACT_PAGE_DOWN) - (act == ACT_PAGE_UP));
    view->top = step(view, view->top, page);
    view->cursor = act == ACT_TOP || act == ACT_HOME ? (DiffPlace){0}
                   : act == ACT_BOTTOM || act == ACT_END
                       ? last_place(view)
                       : step(view, view->cursor, page + (act == ACT_DOWN) - (act == ACT_UP));
    /* A comment is no row to stop on. */
    DiffPlace *cursor = &view->cursor;
    int own =
        draw_columns(view, &view->lines.items[cursor->line], (Rect){.width = view->width - 1}, 0);
    if (cursor->row >= own && (act == ACT_UP || act == ACT_DOWN))
        *cursor = step(view, *cursor,
                       (act == ACT_UP ? own - 1 : rows_of(view, cursor->line)) - cursor->row);
}

const ViewedLine *diff_view_line(const DiffView *view)
{
    if (!view->lines.len)
        return NULL;
    const ViewedLine *line = &view->lines.items[view->cursor.line];
    return line->kind == VIEWED_REMOVED && has_two_columns(view) ? line + line->twin : line;
}

int diff_view_hunk(const DiffView *view)
{
    int number = 1;
    while (number < (int)view->hunks.len && view->hunks.items[number] <= view->cursor.line)
        number++;
    return number;
}

bool diff_view_step_hunk(DiffView *view, bool backwards)
{
    int number = diff_view_hunk(view) + (backwards ? -1 : 1);
    if (number < 1 || number > (int)view->hunks.len)
        return false;
    view->top = view->cursor = (DiffPlace){number > 1 ? view->hunks.items[number - 1] : 0};
    return true;
}

bool diff_view_find(DiffView *view, const char *text, bool backwards, bool goes_round)
{
    int count = (int)view->lines.len;
    for (int tried = 1; tried <= count; tried++) {
        int at = view->cursor.line + (backwards ? -tried : tried);
        if (!goes_round && (at < 0 || at >= count))
            break;
        DiffPlace place = {(at + count) % count};
        Bytes line = view->lines.items[place.line].text;
        if (find_text(line, 0, text, false) < line.size) {
            view->cursor = place;
            view->has_jumped = true;
            return true;
        }
    }
    return false;
}

void diff_view_free(DiffView *view)
{
    VEC_FREE(&view->lines);
    VEC_FREE(&view->hunks);
    *view = (DiffView){.width = view->width, view->height, view->comment_on, view->context};
}
