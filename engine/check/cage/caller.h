#pragma once

#include <stdbool.h>

/* Who made a call, as the boot script announced it. */
typedef struct {
    int line;
    const char *via; /* see locate() in boot.py; NULL if unannounced, as a call from C code is */
} Caller;

/* Whether the import system itself makes the call, and not a module that it is loading. */
bool caller_is_importing(Caller caller);

/* Whether this word is among those in the caller's `via`. */
bool caller_is(Caller caller, const char *word);
