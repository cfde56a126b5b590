/* Styled text that wraps and scrolls. Runs of its paragraphs can be items to choose from. */
#pragma once

#include "engine/base/buf.h"
#include "tui/actions.h"
#include "tui/text/spans.h"

#define AUTO_PAGER CLEANUP(pager_free)

typedef struct {
    size_t start, end;
    int indent; /* of a row; for a paragraph, of its rows after the first */
    int item;   /* from 1; 0 if it belongs to none */
} PagerLine;

/* `Pager pager = {0}` is ready. It copies what it is given. */
typedef struct {
    Buf text;
    Spans spans;
    VEC(PagerLine) paragraphs, rows;
    int items;
    int chosen; /* from 1; 0 without items */
    int top, width, height;
    size_t found; /* the last match's offset, plus 1 */
} Pager;

/* Starts a paragraph whose rows after the first hang by `indent` columns. */
Pager *pager_paragraph(Pager *pager, int indent);

/* The same with its first words. */
#define pager_begin(pager, indent, ...) pager_printf(pager_paragraph(pager, indent), __VA_ARGS__)

/* These add to the last paragraph. A newline in the text is spelled out like any control. */
void pager_add(Pager *pager, Role role, const char *text);
void pager_printf(Pager *pager, Role role, const char *format, ...) PRINTF_LIKE(3);

/* A paragraph for each line of the text, indented as a whole. "" gives one blank row. */
void pager_lines(Pager *pager, int indent, Role role, const char *text);

/* The same for an error or another message that starts in lower case and has no full stop. */
void pager_sentence(Pager *pager, Role role, const char *message);

/* Makes one item of the paragraphs from this one on, counted from 0. */
void pager_make_item(Pager *pager, size_t paragraph);

/* How many rows it takes in an area this wide. */
int pager_rows(Pager *pager, int width);

/* The area's first and last columns are margins. The first marks the chosen item if focused. */
void pager_draw(Pager *pager, Rect area, bool focused);

/* Inside a box that is already drawn, with a scrollbar. */
void pager_draw_in_box(Pager *pager, Rect box, bool focused);

void pager_move(Pager *pager, Act act);

/* Scrolls to the next match: after the last if that is in view, else from the top row. */
bool pager_find(Pager *pager, const char *text, bool backwards);

/* Plain words, with no pager to keep. */
void pager_draw_text(Rect area, Role role, const char *text);

/* Both leave it empty and usable. The first keeps its place, for the text that is written next. */
void pager_clear(Pager *pager);
void pager_free(Pager *pager);
