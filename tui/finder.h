/* Finds text in whichever pane has the focus. The view goes to a match; the rest is here. */
#pragma once

#include "tui/console.h"

/* For any view that has `find`. */
void finder_offer(Offers *offers);

/* Picks out the matches in that pane as it is drawn, until the next key. */
void finder_mark(const Console *console);
