/* Draws one whole frame: the header, the current view, the notice, the dialog and the footer.
 * The terminal gets it with draw_end. */
#pragma once

#include "tui/console.h"

void screen_draw(Console *console);
