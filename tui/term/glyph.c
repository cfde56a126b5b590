#include "tui/term/glyph.h"

#include "tui/term/cell.h"

/* In each pair ASCII comes first. */
static const char *const glyphs[GLYPH_COUNT][2] = {
    [GLYPH_PASS] = {"+", "✓"},       [GLYPH_HOLD] = {"!", "▲"},
    [GLYPH_BLOCK] = {"x", "✗"},      [GLYPH_NOTE] = {"-", "•"},
    [GLYPH_POINTER] = {">", "▸"},    [GLYPH_BAR] = {"|", "▌"},
    [GLYPH_THUMB] = {"#", "┃"},      [GLYPH_DOT] = {"-", "·"},
    [GLYPH_ELLIPSIS] = {"...", "…"}, [GLYPH_MORE_LEFT] = {"<", "‹"},
    [GLYPH_MORE_RIGHT] = {">", "›"}, [GLYPH_LIGHT] = {".", "░"},
    [GLYPH_SHADE] = {"=", "▒"},      [GLYPH_SOLID] = {"#", "█"},
};

static const Border frames[FRAME_COUNT][2] = {
    [FRAME_ROUND] = {{"+", "+", "+", "+", "-", "|"}, {"╭", "╮", "╰", "╯", "─", "│"}},
    [FRAME_HEAVY] = {{"*", "*", "*", "*", "=", "|"}, {"┏", "┓", "┗", "┛", "━", "┃"}},
    [FRAME_DOUBLE] = {{"#", "#", "#", "#", "#", "#"}, {"╔", "╗", "╚", "╝", "═", "║"}},
    [FRAME_DASHED] = {{".", ".", "'", "'", ".", ":"}, {"┌", "┐", "└", "┘", "╌", "╎"}},
};

static const char *const spinner[][2] = {{"|", "◐"}, {"/", "◓"}, {"-", "◑"}, {"\\", "◒"}};

const char *glyph(Glyph which)
{
    return glyphs[which][cell_unicode()];
}

const Border *glyph_frame(BorderKind kind)
{
    return &frames[kind][cell_unicode()];
}

const char *glyph_spinner(unsigned step)
{
    return spinner[step % ARRAY_LEN(spinner)][cell_unicode()];
}
