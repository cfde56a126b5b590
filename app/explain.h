/* Asks a model about a receipt. The answer is advice: it reaches no verdict and no record. */
#pragma once

#include "app/record.h"
#include "engine/explain/advice.h"

/* `{0}` is ready. It has its own copy of the record. */
typedef struct {
    Arena arena;
    Record record;
    Service service;
    Question question;
    Advice advice;
} Explanation;

/* Sends nothing. `model` is the user's choice for this once, or NULL. Free it either way. */
bool explanation_open(Db *db, const char *id, const char *model, Explanation *explanation,
                      Error *error);

/* Starts `advice` anew, unless the receipt has been erased since. */
bool explanation_ask(Db *db, Explanation *explanation, Error *error);

/* The blocks of an answer that has ended. Any of them could take the place of the code, so
 * there are none if the model saw only a part of that. */
ChatAnswer explanation_blocks(Explanation *explanation);

/* The one of those that is most likely meant to; or NULL. */
const AnswerBlock *explanation_replacement(const Explanation *explanation,
                                           const ChatAnswer *blocks);

void explanation_free(Explanation *explanation);
