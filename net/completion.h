/* Asks for a chat completion and reads it, as server-sent events or as one JSON body, however its
 * bytes are split. The model's thinking is left out. */
#pragma once

#include "engine/explain/question.h"
#include "net/http.h"

/* Tells the answer as it comes. No run of printable ASCII is split between two pieces, so nor is a
 * key. Fails if the answer is empty, or stopped before the service said it was over. */
bool completion_ask(Http *http, const char *model, const Question *question, Error *error);
