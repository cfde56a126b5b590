/* What other views may ask of the Check view. */
#pragma once

#include "tui/console.h"

/* Shows the Check view with the receipt's source, name, inputs and interpreter, as one step that
 * undo takes back. It copies what it needs. An erased receipt gives only a notice. */
void check_view_reopen(Console *console, const Record *record, bool check_now);

/* The same with other code in place of the receipt's. It is not checked until the user says so. */
void check_view_suggest(Console *console, const Record *record, Bytes code);
