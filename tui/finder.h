/* Finds text in whichever pane has the focus. The view goes to a match; the rest is here. */
#pragma once

#include "tui/console.h"

/* They serve any view that has `find`. */
extern const Handler finder_handlers[];

/* Picks out the matches in that pane as it is drawn, until the next key. */
void finder_mark(const Console *console);
