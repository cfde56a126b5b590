/* What a reviewer hands back to the model that wrote the code: the findings and the comments. */
#pragma once

#include "app/comments.h"
#include "engine/receipt/wording.h"

/* It has no policy line: the author is asked for other code, not for a wider cage. What a terminal
 * would obey is spelled out. */
void feedback_write(const Record *record, const WordedFindings *findings,
                    const CommentList *comments, Buf *out);
