/* A document of one line, as it is typed at a prompt or in a search. */
#pragma once

#include "tui/term/draw.h"
#include "tui/text/edit.h"

/* Appends pasted text with a space for each tab, and `line_end` for each line ending. */
void line_flatten(Buf *line, Bytes text, const char *line_end);

/* With `typing`, it shows the cursor and scrolls to it. The pen then stands after the text. */
Pen line_draw(const Document *line, Rect row, Role role, bool typing);
