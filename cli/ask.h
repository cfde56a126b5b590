/* Questions to the person at the terminal. */
#pragma once

#include "cli/command.h"

/* Shows the receipt that the questions will be about. Fails where there is no terminal. */
bool ask_about(const Record *record, Error *error);

/* The line that is typed; "" at the end of input. */
const char *ask_line(Arena *arena, const char *question);

bool ask_yes(Arena *arena, const char *question);
