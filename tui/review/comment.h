/* Comments on the lines of the receipt under review. They last as long as the console, and go into
 * the message that is sent back or copied. */
#pragma once

#include "app/feedback.h"
#include "tui/review/review.h"
#include "tui/text/document.h"

/* Asks for a new one, or a change to the one that is there. It copies the place. */
void comment_ask(Console *console, Review *review, CommentPlace place);

/* The same for a line of the receipt's own code as it is shown, counted from 1. */
void comment_ask_on_code(Console *console, Review *review, int line, const Document *shown);

/* NULL if there is none. */
const char *comment_find(const Console *console, const Review *review, CommentPlace place);

/* Its findings and comments. The review must be loaded. */
Feedback comment_feedback(const Console *console, const Review *review, Arena *arena);

/* For SourceLook.remark, with this as its context. */
typedef struct {
    const Console *console;
    const Review *review;
} CodeComments;

const char *comment_on_line(const void *context, int line);
