/* A model's answer as it arrives, through cagecheck-net. Nothing here waits, and nothing here can
 * reach a verdict or the record. All of its text is untrusted. */
#pragma once

#include "engine/base/buf.h"
#include "engine/explain/question.h"
#include "engine/explain/service.h"

#include <sys/types.h>

/* `Advice advice = {0}` is idle. */
typedef struct {
    char *model;      /* NULL until it is known */
    Buf text;         /* valid UTF-8; it only grows */
    char *waiting;    /* why the service will be asked again, or NULL */
    bool whole;       /* the answer came to its end, */
    bool out_of_room; /* or to its limit */
    Error failure;

    pid_t pid; /* not 0 while more may come */
    int fd;    /* readable when advice_read has work */
    Buf unread;
} Advice;

/* Sends the question. The process dies with the caller's. */
bool advice_start(Advice *advice, const Service *service, const Question *question, Error *error);

/* Takes what has arrived. When `pid` becomes 0, `whole`, `out_of_room` or `failure` is set. */
void advice_read(Advice *advice);

/* Ends the request, and keeps what has arrived. */
void advice_stop(Advice *advice);

/* Stops it, and leaves it idle. */
void advice_free(Advice *advice);

/* The other end, in cagecheck-net, and its only way out. It ends if nobody is listening. */
void advice_tell(const ServiceKeys *keys, ChatNews kind, const char *text);
