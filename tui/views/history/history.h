/* What other views may ask of History. */
#pragma once

#include "tui/console.h"

/* Shows History with just the receipts that this rule blocked or held. */
void history_view_show_rule(Console *console, RuleId rule);
