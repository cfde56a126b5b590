/* The verdict as a word and a shape as well as a colour, with a few lines under it. */
#pragma once

#include "tui/review/review.h"
#include "tui/term/glyph.h"

enum { STAMP_WIDTH = 23 }; /* of the box that suits it */

typedef struct {
    BorderKind frame;
    Glyph sign, bar;
    Role role, face;
} VerdictLook;

extern const VerdictLook verdict_looks[VERDICT_COUNT];

/* A loaded review's verdict, or that it is stale. */
void stamp_draw(const Review *review, Rect area);

/* The same place where there is no verdict. `detail` may be NULL. */
void stamp_draw_blank(Rect area, Role role, const char *word, const char *detail);
