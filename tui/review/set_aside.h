/* Dismissing the receipt under review, and taking back its rejection or dismissal. */
#pragma once

#include "tui/review/review.h"

/* For a Handler of ACT_DISMISS and of ACT_TAKE_BACK. Both ask first. */
bool set_aside_can_dismiss(void *state);
void set_aside_dismiss(Console *console, void *state);
bool set_aside_can_take_back(void *state);
void set_aside_take_back(Console *console, void *state);
