/* What a reviewer hands back to the model that wrote the code: the findings and the comments. */
#pragma once

#include "app/comments.h"
#include "engine/receipt/wording.h"

typedef struct {
    const Record *record; /* NULL for a note to an agent that has pushed nothing */
    WordedFindings findings;
    CommentList comments;
    const char *note; /* on the whole; or NULL */
} Feedback;

/* A model in a chat answers with code, and an agent with commits. */
typedef enum { FEEDBACK_FOR_CHAT, FEEDBACK_FOR_AGENT } FeedbackReader;

/* "2 comments, 1 finding"; NULL if it says nothing. */
const char *feedback_contents(Arena *arena, const Feedback *feedback);

/* It has no policy line: the author is asked for other code, not for a wider cage. What a terminal
 * would obey is spelled out. */
void feedback_write(const Feedback *feedback, FeedbackReader reader, Buf *out);
