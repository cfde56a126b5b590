/* The error type. A function that can fail returns false (or NULL) and fills its last argument
 * with what failed, on what, and the way out. Only front ends show it, as untrusted text. */
#pragma once

#include "engine/base/mem.h"
#include "engine/base/remedy.h"

#define AUTO_ERROR CLEANUP(error_free)

typedef struct {
    char *message; /* NULL until set; starts in lower case and has no last full stop */
    Remedy remedy; /* for the way out with which the message ends */
    char *value;   /* what to give for that, or NULL; the error owns it */
} Error;

/* Returns false, for `return error_set(...)`. The format may use %m for errno's text, and the
 * arguments may include the error's present message, to wrap it. errno and the remedy are kept. */
bool error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* As error_set, for a way out that each front end words differently. The message ends with what to
 * do, and names no flag or key. */
bool error_advise(Error *error, Remedy remedy, const char *format, ...) PRINTF_LIKE(3);

/* Ends the message with the front end's term for the remedy and any value, and returns it. */
const char *error_word(Error *error, RemedyTerms terms);

void error_free(Error *error);
