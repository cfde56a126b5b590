/* Puts a theme on the screen: at the start, and from a dialog that previews each one. */
#pragma once

#include "tui/console.h"

/* Uses --theme or the kept choice. If that is broken, says why and uses the default. */
void chooser_start(Console *console);

void chooser_open(Console *console);
