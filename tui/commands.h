/* What can be done in every view. */
#pragma once

#include "tui/view.h"

void commands_offer(const Console *console, Offers *offers);

void help_open(Console *console);
void palette_open(Console *console);
