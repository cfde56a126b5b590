/* What the moving and typing actions do to a document. */
#pragma once

#include "tui/actions.h"
#include "tui/text/document.h"

/* Those that stay on a line or cross its ends; others are ignored. */
void edit_apply(Document *document, Act act);

/* Far along a line, its start is not measured: up to there, a byte counts as a column. This is how
 * many bytes that is for the cursor's line, and what is then left of any line. */
int edit_unmeasured(const Document *document);
Bytes edit_measured(Bytes line, int unmeasured);

/* The screen column of the cursor in its line. */
int edit_column(const Document *document);

/* Puts the cursor as near as the text allows. */
void edit_go_to(Document *document, size_t line, int column);

void edit_type_key(Document *document, Key key);
