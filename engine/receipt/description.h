/* All that a receipt says to a reader, in order. The text, Markdown, the console and MCP draw this,
 * and word nothing of a receipt themselves. */
#pragma once

#include "engine/receipt/section.h"
#include "engine/receipt/wording.h"

/* It lives in `arena`, and is untrusted text like the receipt. */
typedef struct {
    Arena *arena;
    const char *subject; /* the code's name, or the command's line */
    const char *counts;  /* "1 block, 0 holds"; NULL for a kind that has no findings */
    WordedFindings findings;
    Sections sections; /* none is empty */
} Description;

/* A list names at most `most` items, and then says how many more there are. */
Description description_make(Arena *arena, const Receipt *receipt, RemedyTerms terms, size_t most);

/* Adds the section with one line, unless that is NULL. */
void description_add(Description *description, Section section, const char *line);
