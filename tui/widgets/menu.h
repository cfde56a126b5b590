/* Asks for one of a few choices. */
#pragma once

#include "tui/console.h"

/* It may open another dialog. */
typedef void MenuChosen(Console *console, void *context, size_t index);

/* The choices must outlive the dialog, which can be handed the arena that has them. */
Dialog *menu_open(Console *console, const char *title, const char *const *choices, size_t count,
                  MenuChosen *chosen, void *context);
