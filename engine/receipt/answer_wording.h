/* What was made of an answer's blocks, in words. They are untrusted text like the receipt. */
#pragma once

#include "engine/finding/remedies.h"
#include "engine/lang/intake/answer.h"
#include "engine/receipt/receipt.h"

/* "utils.py, 12 lines", or "bash: pip install rich" */
const char *answer_wording_what(Arena *arena, const AnswerBlock *block);

/* "lies beside the program" */
const char *answer_wording_use(const AnswerBlock *block);

/* Whether it offers a program that was not taken, and nobody has picked. Accepts NULL. */
bool answer_wording_is_open(const ChatAnswer *answer);

/* Adds what of the answer the verdict does not vouch for, and what there is to choose. */
void answer_wording_scope(Arena *arena, Strings *sentences, const Receipt *receipt,
                          RemedyTerms terms);
