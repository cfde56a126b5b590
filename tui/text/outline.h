/* Where Python's statements lie, and so how far a function reaches. */
#pragma once

#include "engine/lang/language.h"
#include "tui/text/document.h"

/* Lines count from 0, and both belong to it. */
typedef struct {
    int first, last;
} LineRange;

typedef struct {
    LineRange lines;
    size_t indent;
    bool decorator, defines; /* it starts with @; it has the keyword def */
} Statement;

typedef VEC(Statement) Outline; /* on the heap */

/* Replaces the outline with that of the spans, which cover the document or a start of it. */
void outline_read(Outline *outline, const Document *document, const CodeSpans *spans);

/* The function that starts on this line, without its decorators, which run even if it does not.
 * False if no function starts there. */
bool outline_function(const Outline *outline, int line, LineRange *lines);
