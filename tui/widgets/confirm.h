/* A question that only `y` answers with yes. */
#pragma once

#include "tui/console.h"

typedef void Confirmed(Console *console, void *context);

/* `verb` is static, and says what `y` does. */
Dialog *confirm_open(Console *console, const char *title, const char *verb, Confirmed *confirmed,
                     void *context);

/* Asks whether this file, which exists, may be replaced. */
Dialog *confirm_overwrite(Console *console, const char *path, Confirmed *confirmed, void *context);
