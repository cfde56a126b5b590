/* A stored receipt's source, to read, and how it differs from the file's last version. */
#pragma once

#include "tui/review/review.h"
#include "tui/widgets/source.h"

/* `Preview preview = {0}` is ready. */
typedef struct {
    SourceView source;
    Arena arena;
    DiffView changes;
    const char *summary; /* of the changes; NULL where there is no last version */
    bool looks_ahead;    /* they lead from the source, and not to it */
    bool shows_changes;
    bool drawn; /* it has been on the screen */
} Preview;

/* A last version that cannot be read is as good as none. */
void preview_load(Preview *preview, Db *db, const Review *review);

/* Compares the source with what its file holds now, in place of any last version. NULL is no
 * change. */
void preview_look_ahead(Preview *preview, const char *now);

void preview_draw(Preview *preview, const Review *review, Rect box, unsigned *focus, unsigned pane);
void preview_move(Preview *preview, Act act);

/* On the line that the cursor is at. */
void preview_comment(Preview *preview, Review *review);

/* Brings the line of the review's chosen finding into view. */
void preview_follow(Preview *preview, const Review *review);

/* Leaves it empty and usable. */
void preview_free(Preview *preview);
