/* What a shell may offer for each kind of value. Asking makes no file, and what cannot be read
 * offers nothing. */
#pragma once

#include "cli/command.h"

typedef struct {
    const char *word, *about; /* both may be untrusted; `about` may be NULL */
} Offer;

typedef struct {
    const Args *args;  /* the line so far */
    const char *start; /* of the word that is being typed */
    VEC(Offer) list;
} Completions;

/* Keeps it only if it has that start, and is a word that a terminal shows as it is. */
void completions_add(Completions *completions, const char *word, const char *about);

void completions_add_kind(Completions *completions, OperandKind kind);
