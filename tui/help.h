/* The keys of the current view, from the table of actions. */
#pragma once

#include "tui/console.h"

void help_open(Console *console, bool (*is_listed)(const Console *console, Act act));
