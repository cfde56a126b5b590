/* Approving and rejecting the receipt under review, with the dialogs that this takes. The review
 * must outlive them. Each action may be called only while its refusal is NULL. */
#pragma once

#include "tui/review/review.h"
#include "tui/widgets/prompt.h"

const Refusal *decide_approve_refusal(Console *console, void *state);
const Refusal *decide_reject_refusal(Console *console, void *state);

/* Asks for `y`, or if the receipt is HELD for a note, which may be a stock reason. A rehearsal's
 * changes are then applied. */
void decide_approve(Console *console, void *state);

/* At once: it is the safe direction, and a later approval undoes it. */
void decide_reject(Console *console, void *state);
void decide_reject_with_reason(Console *console, void *state);

/* A rejection that waits for its reason. `describe` says what would be rejected. */
typedef struct {
    void (*describe)(void *context, Pager *body);
    PromptAnswered *reject;
    void *context;
    RuleSet found; /* in what is rejected, for the stock reasons */
} Rejection;

/* Asks for a stock reason or a typed one, and hands it to `reject`. */
void decide_ask_why_rejected(Console *console, Rejection rejection);
