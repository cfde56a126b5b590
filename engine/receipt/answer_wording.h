/* What was made of an answer's blocks, in words. They are untrusted text like the receipt. */
#pragma once

#include "engine/lang/intake/answer.h"
#include "engine/receipt/description.h"

/* "utils.py, 12 lines", or "bash: pip install rich" */
const char *answer_wording_what(Arena *arena, const AnswerBlock *block);

/* "lies beside the program" */
const char *answer_wording_use(const AnswerBlock *block);

/* Whether it offers a program that was not taken, and nobody has picked. Accepts NULL. */
bool answer_wording_is_open(const ChatAnswer *answer);

/* Its title, a section for each block, and its packages. A brief one names only the first. */
void answer_wording_add(Description *description, const Receipt *receipt, bool is_brief);

/* Adds what of the answer the verdict does not vouch for, and what there is to choose. */
void answer_wording_scope(Arena *arena, Strings *sentences, const Receipt *receipt,
                          RemedyTerms terms);
