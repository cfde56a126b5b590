/* Reads a chat completion, as server-sent events or as one JSON body, however its bytes are split.
 * The model's thinking is left out. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/error.h"

typedef enum { ANSWER_OPENING, ANSWER_THINKING, ANSWER_SPEAKING } AnswerPhase;

/* Set `emit` and `context`, and leave the rest zero. */
typedef struct {
    /* Gets valid UTF-8. No run of printable ASCII is split between two calls, so nor is a key. */
    void (*emit)(void *context, const char *text);
    void *context;

    Buf line, event; /* the unfinished line, and the data of the unfinished event */
    Buf other;       /* the lines before any event, in case the body is not a stream */
    Buf held;        /* text that is not yet emitted */
    bool after_return, streamed;
    AnswerPhase phase;
    size_t size; /* of the text that was emitted */
    bool finished, out_of_room;
} ModelAnswer;

/* An HttpSink. It asks for no more once the answer is over. */
bool completion_feed(void *context, Bytes piece, Error *error);

/* Emits the rest. Fails if the answer is empty, or stopped before the service said it was over. */
bool completion_finish(ModelAnswer *answer, Error *error);

void completion_free(ModelAnswer *answer);
