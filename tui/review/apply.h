/* Applying and undoing the changes of the receipt under review. No key is read until either has
 * ended, so none can cut it short. */
#pragma once

#include "tui/review/review.h"

/* For a Handler: whether it has changes that are not applied, and whether they are. */
bool apply_is_due(void *review);
bool apply_is_done(void *review);

/* Those that are not left out, once it stands approved. It says how that went. */
void apply_now(Console *console, Review *review);

void apply_ask_to_undo(Console *console, void *state);

/* For a question: what would change, and what is left out. */
void apply_describe(const Review *review, Pager *body);
