/* Standard input as lines of JSON, in bounded memory. `McpInput input = {0}` is ready. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/error.h"

#include <jansson.h>

typedef struct {
    Buf held;
    size_t start, searched; /* of the next line; how far it is known to have no end */
    bool skipping;          /* the rest of a line that was too long */
    bool ended;
} McpInput;

typedef struct {
    json_t *json; /* the caller's; NULL for a fault */
    size_t size;
    int code; /* of the fault, as JSON-RPC has it */
    Error fault;
} Letter;

/* Reads once. Call it when standard input is readable and mcp_input_next has no line left. */
bool mcp_input_fill(McpInput *input, Error *error);

/* False if no whole line is there yet. Blank lines are passed over. */
bool mcp_input_next(McpInput *input, Letter *letter);

void letter_free(Letter *letter);
