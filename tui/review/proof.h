/* Releasing, replaying and forgetting the receipt under review, and verifying the whole record. The
 * review must outlive the dialogs that these open. */
#pragma once

#include "tui/review/review.h"

/* For a Handler: it is approved, and is no rehearsal. */
bool proof_has_code(void *review);

const Refusal *proof_release_refusal(Console *console, void *review);

/* Asks for a path. Call it only while the refusal is NULL. */
void proof_release(Console *console, void *review);

/* A menu of all four, or of verifying alone where there is no receipt. */
void proof_offer(Console *console, void *state);
