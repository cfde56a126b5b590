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

/* The program that a finished answer offers in place of the whole code; or NULL. */
const char *explanation_replacement(Explanation *explanation);

void explanation_free(Explanation *explanation);
