/* Takes text out of the console: the findings and comments as a prompt, or the code. */
#pragma once

#include "app/feedback.h"
#include "tui/review/review.h"

void copy_feedback(Console *console, const Feedback *feedback);

/* Asks which, if there is a prompt to be had. The review and the code must outlive the question. */
void copy_offer(Console *console, const Review *review, Bytes code);
