/* The console's own symbols, each with a stand-in for locales that have only ASCII. */
#pragma once

typedef enum {
    GLYPH_PASS,
    GLYPH_HOLD,
    GLYPH_BLOCK,
    GLYPH_NOTE,
    GLYPH_POINTER,
    GLYPH_BAR,
    GLYPH_THUMB,
    GLYPH_DOT,
    GLYPH_ELLIPSIS,
    GLYPH_MORE_LEFT,
    GLYPH_MORE_RIGHT,
    GLYPH_LIGHT,
    GLYPH_SHADE,
    GLYPH_SOLID,
    GLYPH_COUNT
} Glyph;

const char *glyph(Glyph which);

typedef enum { FRAME_ROUND, FRAME_HEAVY, FRAME_DOUBLE, FRAME_DASHED, FRAME_COUNT } BorderKind;

typedef struct {
    const char *top_left, *top_right, *bottom_left, *bottom_right, *horizontal, *vertical;
} Border;

const Border *glyph_frame(BorderKind kind);

const char *glyph_spinner(unsigned step);
