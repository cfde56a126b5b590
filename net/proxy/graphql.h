/* Reads from a GraphQL document what it would change. No library in C is packaged for this. It
 * reads a strict part of the language: where servers could disagree about a text, it gives up. */
#pragma once

#include "engine/base/vec.h"

#include <jansson.h>

/* Set the first two, and leave the rest zero. */
typedef struct {
    json_t *variables; /* or NULL */
    /* An array, which gets {"name": FIELD, "input": VALUE} for each field of each mutation, with
     * variables put in. An enumeration's value is a string, and a number or a block string null. */
    json_t *mutations;
    Strings tokens; /* all of the document's, but for comments */
    size_t next;
} Graphql;

bool graphql_read(Arena *arena, const char *document, Graphql *parser);
