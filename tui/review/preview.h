/* A stored receipt's source, to read, and how it differs from the file's last version. */
#pragma once

#include "tui/review/review.h"
#include "tui/widgets/source.h"

/* `Preview preview = {0}` is ready. */
typedef struct {
    SourceView source;
    Pager changes; /* the whole source, with the removed lines in their places */
    char *summary; /* of the changes; NULL where there is no last version */
    bool shows_changes;
    bool drawn;             /* it has been on the screen */
    VEC(size_t) paragraphs; /* of `changes`, from 1, for each line of the source */
    size_t wanted;          /* such a paragraph that the next frame brings into view, or 0 */
} Preview;

/* A last version that cannot be read is as good as none. */
void preview_load(Preview *preview, Db *db, const Review *review);

void preview_draw(Preview *preview, const Review *review, Rect box, bool focused);
void preview_move(Preview *preview, Act act);

/* Brings the line of the review's chosen finding into view. */
void preview_follow(Preview *preview, const Review *review);

/* Leaves it empty and usable. */
void preview_free(Preview *preview);
