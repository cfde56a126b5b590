/* A few remarks and a file's hunks: in one column, or old beside new where there is room. Long
 * lines wrap, and only what is in view is laid out, so no key costs more in a long diff. */
#pragma once

#include "engine/finding/finding.h"
#include "tui/actions.h"
#include "tui/text/spans.h"

typedef enum { VIEWED_REMOVED, VIEWED_ADDED, VIEWED_SAME, VIEWED_RANGE, VIEWED_REMARK } ViewedKind;

typedef struct {
    Bytes text;
    ViewedKind kind;
    Role role;
    int numbers[2]; /* in the old and the new file */
    int twin;       /* how far off the line is that replaces it, or that it replaces; or 0 */
    size_t alike;   /* bytes at its start that the twin has too, if it is very long */
    bool is_unended;
} ViewedLine;

/* One of the screen's rows that a line takes. */
typedef struct {
    int line, row;
} DiffPlace;

/* `DiffView view = {0}` is ready. It borrows its texts. */
typedef struct {
    VEC(ViewedLine) lines;
    VEC(int) hunks;
    int next[2], largest; /* of the lines' numbers */
    int unpaired;         /* the first removed line that awaits its twin */
    DiffPlace top, cursor;
    bool has_jumped; /* the next frame puts the cursor near the top */
    int width, height;

    /* What to write under a line, or NULL. It may be NULL itself. */
    const char *(*comment_on)(const void *context, const ViewedLine *line);
    const void *context;
    const FindingList *marks; /* on the new side, for a column of their own; or NULL */
} DiffView;

void diff_view_remark(DiffView *view, Role role, const char *text);
void diff_view_add_line(DiffView *view, ViewedKind kind, Bytes text);

/* Of a unified diff, without its header. */
void diff_view_add_hunks(DiffView *view, Bytes hunks);

void diff_view_draw(DiffView *view, Rect area, bool focused);
void diff_view_move(DiffView *view, Act act);

/* The line under the cursor, which of two side by side is the new one; or NULL. */
const ViewedLine *diff_view_line(const DiffView *view);

/* From 1, the hunk that the cursor is in, or above the first, 1. */
int diff_view_hunk(const DiffView *view);

/* These put the cursor on the next one, and fail where there is none that way. */
bool diff_view_step_hunk(DiffView *view, bool backwards);
bool diff_view_find(DiffView *view, const char *text, bool backwards, bool goes_round);

/* Leaves it empty and usable. */
void diff_view_free(DiffView *view);
