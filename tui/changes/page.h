/* The Changes page: a set of changes from any source, as a list of folds and the selected change in
 * full. It knows nothing of receipts. */
#pragma once

#include "engine/change/apply/choice.h"
#include "tui/changes/diff_view.h"
#include "tui/changes/reader.h"
#include "tui/widgets/list.h"

/* A fold of several changes, or of a repository or caches. */
typedef struct {
    SummaryRow words; /* no text for a fold that is just its one change */
    bool is_open;
} ChangeGroup;

typedef enum { ROW_GROUP, ROW_CHANGE, ROW_PICTURE } ChangeRowKind;

typedef struct {
    ChangeRowKind kind;
    size_t fold, item; /* of a picture, `item` is its index */
} ChangeRow;

/* What the boxes before the rows say. */
typedef enum { BOXES_NONE, BOXES_TO_APPLY, BOXES_APPLIED, BOXES_SEEN } ChangeBoxes;

typedef struct {
    /* Its maker fills these in, in the arena, and then calls changes_page_open. */
    Arena arena;
    Changes changes;
    Impacts impacts;   /* may be left zero */
    const char *base;  /* from which paths are shown */
    const char *stage; /* as in a ChangeReader */
    VEC(ShownPicture) pictures;

    Pager status; /* above the list, for its maker to write */
    ChangeBoxes boxes;
    const bool *applied;  /* by index, with BOXES_APPLIED; NULL for all */
    bool *seen;           /* by index, with BOXES_SEEN */
    ChangeChoice *choice; /* may be NULL until one is left out, as it is slow to make */
    size_t left_out;

    Folds folds;
    ChangeGroup *groups; /* one for each fold */
    VEC(ChangeRow) rows;
    ListView list;
    ChangeReader reader;
    DiffView diff;
    ChangeRow diff_row; /* that `diff` shows, if it has lines */
    bool in_diff;       /* the diff fills the page, and takes the moving keys */
} ChangesPage;

ChangesPage *changes_page_make(void);

/* It needs a change or a picture. */
void changes_page_open(ChangesPage *page, Console *console);

/* After an apply or an undo, as the files lie elsewhere. */
void changes_page_reread(ChangesPage *page);

/* Accepts NULL. */
void changes_page_free(ChangesPage *page);

ChangeRow changes_page_row(const ChangesPage *page);

/* The changes that a row stands for. */
Fold changes_page_items(const ChangesPage *page, ChangeRow row);

/* By its index, with those that it needs or that cannot do without it. */
void changes_page_choose(ChangesPage *page, size_t index, bool is_chosen);

/* Of each change, whether it is to be applied; NULL for all. Accepts NULL. */
const bool *changes_page_chosen(const ChangesPage *page);

/* How many of those of a row are to be applied, or were, or are seen. */
size_t changes_page_count_chosen(const ChangesPage *page, ChangeRow row);

/* How many files lose data, but for those that are left out. The page may be NULL. */
size_t changes_page_lost(const ChangesPage *page);

/* The line of code that made the selected change, or 0. */
int changes_page_line(const ChangesPage *page);

/* Of a line of the selected change's diff; with NULL or a remark, of its whole file. */
CommentPlace changes_page_place(const ChangesPage *page, const ViewedLine *line);

/* Brings `diff` up to the selected row. It stays empty while that is being read. */
void changes_page_fill_diff(ChangesPage *page);

/* A moving action, or one of the page's own but for ACT_OPEN_PICTURE and ACT_GO_TO_LINE. */
void changes_page_act(ChangesPage *page, Act act);

/* In the diff, and from the list in the paths too. */
bool changes_page_find(ChangesPage *page, const char *text, bool backwards);

/* Inside a box that is already drawn. */
void changes_page_draw(ChangesPage *page, Rect box, bool focused);
