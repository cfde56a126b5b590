/* The keys of the current view, from the table of actions. */
#pragma once

#include "tui/console.h"

Dialog *help_new(const Console *console);
