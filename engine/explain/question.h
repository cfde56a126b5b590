/* All that a model is told about a receipt, and what can be said of one without a model. */
#pragma once

#include "engine/lang/intake/answer.h"
#include "engine/receipt/receipt.h"

typedef struct {
    const char *instructions;
    const char *text; /* masked, and bounded however large the receipt is */
    bool excerpt;     /* it has only part of the code */
} Question;

Question question_write(Arena *arena, const Receipt *receipt);

/* A rule that blocked or held, with the places where it did. */
typedef struct {
    const Rule *rule;
    Action action;
    const char *places; /* "line 4, line 9", or "" */
} BrokenRule;

typedef VEC(BrokenRule) BrokenRules;

/* Each once, worst first. */
BrokenRules question_rules(Arena *arena, const Receipt *receipt);

/* That in which a replacement is asked for, as a fence is labelled. */
const char *question_language(const Receipt *receipt);

/* The last block in that language, if it is whole; or NULL. It is as untrusted as any paste. */
const AnswerBlock *question_replacement(const ChatAnswer *answer, const char *language);
