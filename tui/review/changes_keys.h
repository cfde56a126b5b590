/* The keys of the Changes page, for any view that shows a receipt. */
#pragma once

#include "tui/review/review.h"

/* For Handler.table, before the view's own rows. */
extern const Handler changes_handlers[];

/* For a Handler: whether the page shows a diff alone, which Esc would leave. */
bool changes_in_diff(void *review);
