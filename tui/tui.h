/* The review console. */
#pragma once

#include "tui/console.h"

/* Runs until the user quits, and restores the terminal. Fails if there is no terminal to use. */
bool tui_run(const TuiOptions *options, Error *error);
