/* One stored receipt under review, and its viewer. The state of any view that shows a receipt
 * starts with one, so the callbacks here and in its neighbours take that state. */
#pragma once

#include "tui/changes/page.h"
#include "tui/review/pages.h"
#include "tui/widgets/source.h"

enum { FEW_CHANGES = 1000 }; /* which a key can wait for */

/* Set `console`, and leave the rest zero. It then holds nothing. */
typedef struct {
    Record record;
    Console *console;
    bool loaded;
    bool pending; /* set by the view: a check is under way that would bring one */
    bool stale;   /* set by the view: the code on the screen is no longer this receipt's */
    bool asking;  /* a dialog was opened for this very receipt */
    bool focused; /* set by the view: the moving keys go to it */
    bool decided; /* set when a decision on it is recorded here, for the view to clear */
    const char *release_path; /* while that is being asked about; in the receipt's arena */
    uint64_t changes;         /* Console.changes, when it last caught up */

    Arena arena;
    WordedFindings findings;
    const char *replay; /* the command, or NULL */
    Page page;
    Pager pages[PAGE_COUNT];

    /* In place of a rehearsal's summary, for as long as its changes are staged; else NULL. */
    ChangesPage *page_of_changes;
    bool awaits_manifest; /* Many changes come in steps, so that no key waits for them all: */
    ChangesPage *coming;  /* an errand reads them, and review_finish makes their page. */
    char *refused;        /* why they were last not applied or undone; or NULL */

    LineNumbers places;  /* by a line of the source, its line on the screen; none if they agree */
    LineNumbers numbers; /* the other way round, if each has a place */
    FindingList marks;
} Review;

/* A verdict reaches the screen only through here, so only if the database holds it. It opens on the
 * findings, or on the output if there are none. On failure the review holds nothing. */
bool review_load(Review *review, const char *id, Error *error);

/* For View.finish. */
bool review_finish(void *state, bool at_rest);

/* Whether it has a Changes page, or soon will. */
bool review_has_changes(const Review *review);

/* After the record was brought up to date. The page and its scrolling stay. */
void review_refresh(Review *review);

/* Shows the decisions that were made elsewhere. Where they cannot be read, the old ones stay. */
void review_catch_up(Review *review);

/* For View.subject. */
const Record *review_subject(void *review);

/* Why nothing that needs a snippet's receipt can be done now, or NULL. */
const Refusal *review_refusal(const Review *review);

/* For the answer to a question: fails unless this is still the receipt that it was about. */
bool review_is_as_asked(const Review *review, Error *error);

/* Adds a paragraph that says which file and receipt a question is about. */
void review_write_name(const Review *review, Pager *body);

/* The same for a dialog that decides on it, which then holds only for it. Gives the dialog's body.
 */
Pager *review_ask(Review *review, Dialog *dialog);

/* As a pane of box.h. */
void review_draw(Review *review, Rect box, unsigned *focus, unsigned pane);

/* Left, right and the page keys turn the page; the rest scroll it, or choose a finding. */
void review_move(void *state, Act act);

/* Shows the next match on the page that is open. */
bool review_find(Review *review, const char *text, bool backwards);

/* The Changes page if that is the one that is open, which would like most of the rows; else NULL.
 */
ChangesPage *review_shown_changes(const Review *review);

/* For a view that shows this text, of which the receipt's source is only a part. */
void review_place_in(Review *review, Bytes text);
int review_place_of(const Review *review, int line); /* or 0 */

/* The snippet's line, from 1, of the chosen finding or change; 0 if there is none or it would
 * mislead. */
int review_chosen_line(const Review *review);

/* For marks in the gutter; NULL if they would mislead. */
const FindingList *review_marks(const Review *review);

/* Leaves the review empty and usable. */
void review_free(Review *review);
