/* Takes each key and paste to the dialog, the view or the console itself. */
#pragma once

#include "tui/console.h"

void dispatch_event(Console *console, const InputEvent *event);

/* Whether letters are text at the moment, and not commands. */
bool dispatch_is_typing(const Console *console);

/* Whether its key reaches it now, for the footer; and if so why it would be refused, or NULL. */
const Handler *dispatch_has(Console *console, Act act, const Refusal **refusal);
