/* A comment on a reviewed branch, as a shell gives one. */
#pragma once

#include "app/comments.h"

/* `given` is FILE:LINE:WORDS, with FILE from the repository's top and line 0 for all of it. Fails
 * unless the reviewed commit has that line, which the comment then quotes. */
bool branch_comment(Comments *comments, const Record *record, const char *given, Error *error);
