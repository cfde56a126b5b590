/* Whether to follow a call. Following each one would take exponential time, so a function has an
 * allowance of steps, and a larger one for arguments that it has not met before. */
#pragma once

#include "engine/lang/python/scan/function.h"

typedef enum {
    WORTH_NOTHING,   /* it has shown all that it can */
    WORTH_BLIND_RUN, /* which stands in for this call */
    WORTH_FOLLOWING,
    WORTH_TOO_MUCH, /* it might show something new, and cannot be afforded */
} Worth;

Worth budget_for_call(Scan *scan, const Function *function, const CallArgs *args);
void budget_note_run(Scan *scan, Function *function, const CallArgs *args, Value result);

/* The same allowance, for another blind run of a function. */
bool budget_allows_rereading(const Scan *scan, const FunctionDef *def);
