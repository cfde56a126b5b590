/* What the console does with the receipt of a branch, beyond what it does with a rehearsal's. */
#pragma once

#include "tui/review/review.h"

/* For a Handler. */
bool branch_is_shown(void *review);

/* Running its tests, reviewing it again, and marking files as seen. The state starts with a Review.
 */
extern const Handler branch_handlers[];

/* Reviews it, and shows that in the Queue or History. */
void branch_show_review(Console *console, const char *repo, const char *name);

/* Asks for any branch of the console's folder, and shows its review in the Queue. */
void branch_ask(Console *console, void *state);
