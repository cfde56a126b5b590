/* What Queue and History share: a feed, with the selected row's source and receipt. A view's state
 * starts with a Browser, so these callbacks take that state. */
#pragma once

#include "tui/review/feed.h"
#include "tui/review/preview.h"

typedef enum { BROWSE_LIST, BROWSE_SOURCE, BROWSE_RECEIPT, BROWSE_PANES } BrowserPane;

/* Set `review.console` and `feed.filter`, and leave the rest zero. */
typedef struct {
    Review review;
    Feed feed;
    Preview preview;
    Pager failure; /* why there are no rows, or no receipt for this one */
    Document search;
    uint64_t searched; /* the revision of `search` that the rows are for */
    bool searching;    /* keys go to the search line */
    struct {
        char *line;        /* as it was typed */
        size_t turn;       /* through what that could become */
        uint64_t revision; /* of `search`, after the last */
    } completion;
    BrowserPane focus;
    bool zoomed;
    /* What waits for the next frame to go out, as the selected receipt is large. */
    enum { PUT_OFF_NOTHING, PUT_OFF_LOADING, PUT_OFF_OPENING } put_off;
    bool prefers_changes; /* to the plain source, where there is a last version */
    bool current;         /* the rows are those of `changes` */
    uint64_t changes;
} Browser;

/* Catches up with the database, and says whether it had to. */
bool browser_refresh(Browser *browser, bool entered);

/* After a change of the filter: starts over at the newest row that the search finds. */
void browser_restart(Browser *browser);

/* Reads the rows afresh, and selects this one as feed_load does. */
void browser_go_to(Browser *browser, int64_t position);

/* Draws the source and the receipt, and returns the box that is left for the list, which may have
 * no height. The list would like to show `wanted` rows. */
Rect browser_draw_panes(Browser *browser, Rect area, int wanted);

/* Inside a box that is already drawn. `empty` says what to do when there are no rows. */
void browser_draw_rows(Browser *browser, Rect box, ListDrawRow *draw_row, const char *empty);

/* Says why a decision would now hit something else, and lets the next attempt only repeat that. */
void browser_displace(Browser *browser, const char *why);

bool browser_finish(void *state, bool at_rest);
void browser_move(void *state, Act act);
bool browser_find(void *state, const char *text, bool backwards);
void browser_free(void *state);
void browser_offer(void *state, Offers *offers);

/* The list's search line, in search.c. */

/* For a View. Leaving the list ends the typing. */
bool search_is_typing(void *state);
void search_type(void *state, Key key);
void search_paste(Console *console, void *state, Bytes text);

/* For a Handler: ACT_SEARCH, ACT_ERASE_SEARCH, ACT_LIFT, and ACT_NEXT_PANE, which completes. */
void search_act(void *state, Act act);

/* The next refresh lists what the line finds. */
void search_set(Browser *browser, const char *line);
void search_clear(Browser *browser);

/* On the lower edge of the list's box. */
void search_draw(const Browser *browser, Rect box);
bool search_leaves_room(const Browser *browser, Rect box); /* there, for a caption */
