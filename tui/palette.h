/* Runs any action that the current view has now, chosen by a few of its words. */
#pragma once

#include "tui/console.h"

void palette_open(Console *console);
