/* A question that only `y` answers with yes. */
#pragma once

#include "tui/widgets/dialog.h"

typedef void Confirmed(Console *console, void *context);

/* `verb` is static, and says what `y` does. */
Dialog *confirm_new(const char *title, const char *verb, Confirmed *confirmed, void *context);
