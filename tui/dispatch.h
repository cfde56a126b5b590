/* Takes each key and paste to the dialog, the view or the console itself. */
#pragma once

#include "tui/console.h"

void dispatch_event(Console *console, const InputEvent *event);

/* Does what the action's key would, with the event's doubts. False if it means nothing now. */
bool dispatch_action(Console *console, Act act, const InputEvent *event);

/* Or NULL. */
OpenView *dispatch_view_shown_by(const Console *console, Act act);

/* What can be done now. */
Offers dispatch_offers(const Console *console);
