/* Reads from a GraphQL document what it would change. No library in C is packaged for this. It
 * reads a strict part of the language: where servers could disagree about a text, it gives up. */
#pragma once

#include "engine/base/vec.h"

#include <jansson.h>

typedef struct {
    /* [{"name": FIELD, "input": VALUE}] for each field of each mutation, with variables put in. An
     * enumeration's value is a string, and a number or a block string is null. The caller frees it.
     */
    json_t *mutations;
    Strings names; /* every name in the document */
} Graphql;

/* `variables` may be NULL. On failure there is nothing to free. */
bool graphql_read(Arena *arena, const char *document, json_t *variables, Graphql *read);
