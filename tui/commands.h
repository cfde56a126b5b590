/* What can be done in every view. */
#pragma once

#include "tui/view.h"

extern const Handler commands_handlers[];
