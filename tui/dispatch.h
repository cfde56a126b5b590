/* Takes each key and paste to the dialog, the view or the console itself. */
#pragma once

#include "tui/console.h"

void dispatch_event(Console *console, const InputEvent *event);

/* Does what the action's key would, with the event's doubts. False if it means nothing now. */
bool dispatch_action(Console *console, Act act, const InputEvent *event);

/* Or NULL. */
OpenView *dispatch_view_shown_by(const Console *console, Act act);

/* Whether the action belongs to the current view at all. */
bool dispatch_belongs_here(const Console *console, Act act);

/* Its handler if it can be reached now, or NULL; and if so why it would be refused, or NULL. */
const Handler *dispatch_has(Console *console, Act act, const Refusal **refusal);
