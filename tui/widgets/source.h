/* Python with line numbers, syntax colours and marks in the gutter, to edit or only to read. */
#pragma once

#include "engine/receipt/receipt.h"
#include "tui/actions.h"
#include "tui/text/outline.h"
#include "tui/text/spans.h"

/* `SourceView view = {0}` is ready. The view keeps the document's cursor on the screen. */
typedef struct {
    Document document;
    int top, left, height;
    int goal_column;    /* where vertical movement tries to stay, */
    size_t goal_cursor; /* for as long as the cursor is still here */

    Spans colours;   /* of the bytes round those in view */
    Outline outline; /* of the same */
    size_t coloured_start, coloured_end;
    uint64_t coloured_revision;
} SourceView;

typedef VEC(int) LineNumbers;

typedef struct {
    const FindingList *findings; /* to mark, or NULL */
    bool cursor;                 /* show the terminal's cursor */
    bool current_line;           /* pick out the number of the cursor's line */

    /* What to show after a line, counted from 1, or NULL. It may be NULL itself. */
    const char *(*remark)(const void *context, int line);
    const void *context;

    const LineNumbers *numbers; /* to show, by a line from 1, with 0 for none; or NULL */
} SourceLook;

/* Inside a box that is already drawn, with a scrollbar. */
void source_draw(SourceView *view, Rect box, SourceLook look);

/* Replaces all of the text, as one step that can be undone, and shows its start. */
void source_set_text(SourceView *view, Bytes text);

/* Brings a line, counted from 1, to the middle and puts the cursor on it. */
void source_show_line(SourceView *view, int line);

/* Shows the next match, and puts the cursor after it. */
bool source_find(SourceView *view, const char *text, bool backwards);

/* A moving or typing action, in an editor. */
void source_edit(SourceView *view, Act act);

void source_free(SourceView *view);

/* How a finding's action looks, here and in the receipt. */
Role source_mark_role(Action action);
const char *source_mark_glyph(Action action);

/* One column, for the worst finding on a line from 1. Gives the role for the line's number. */
Role source_draw_mark(Pen *pen, const FindingList *findings, int line);
