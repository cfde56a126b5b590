/* A model's advice on the receipt under review, in a dialog. Closing it ends the request. */
#pragma once

#include "tui/review/review.h"

const Refusal *explain_refusal(Console *console, void *review);

/* Asks before it first sends to an address. With no model set up, it shows the rules' own words. */
void explain_open(Console *console, void *review);
