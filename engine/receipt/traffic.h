/* The requests that a run made through the proxy. */
#pragma once

#include "engine/base/vec.h"

#include <stdint.h>

typedef enum {
    REQUEST_ANSWERED,
    REQUEST_UNSENT,  /* its host is granted only for reading, or it could not be scanned */
    REQUEST_REFUSED, /* for its host, or for a secret in it */
    REQUEST_FAILED,  /* it was let go, and no whole answer came */
    REQUEST_OUTCOME_COUNT
} RequestOutcome;

typedef struct {
    const char *method, *url;
    RequestOutcome outcome;
    int status;         /* the server's; 0 if it gave none */
    uint64_t size;      /* of the answer's body */
    uint64_t body_size; /* of its own */
    bool writes;        /* it is more than a read, and went out for real */
    const char *reason; /* unless it was answered; or NULL */
    const char *whole;  /* of an unsent one: its headers and body; or NULL */
} ListedRequest;

typedef struct {
    VEC(ListedRequest) requests; /* in the order in which they ended */
    uint64_t omitted;
    uint64_t writes; /* listed or not */
} Traffic;

const char *request_outcome_name(RequestOutcome outcome);
