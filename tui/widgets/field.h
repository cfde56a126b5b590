/* A document of one line, as it is typed at a prompt or in a search. */
#pragma once

#include "tui/term/draw.h"
#include "tui/term/input.h"
#include "tui/text/edit.h"

/* Types, moves or erases. Both fail, and change nothing, where it would pass `limit` bytes. A paste
 * gets a space for each tab, and `line_end` for each line ending. */
bool field_press(Document *line, Key key, size_t limit);
bool field_paste(Document *line, Bytes text, const char *line_end, size_t limit);

/* One line and Enter, with no markers, is what typing looks like when a script does it. */
bool field_is_entered(const InputEvent *paste);

/* With `typing`, it shows the cursor and scrolls to it. The pen then stands after the text. */
Pen field_draw(const Document *line, Rect row, Role role, bool typing);
