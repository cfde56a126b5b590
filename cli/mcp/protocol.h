/* The Model Context Protocol's messages, in each revision. Nothing here reads, prints or waits. */
#pragma once

#include "cli/mcp/tool.h"

enum {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_NO_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_UNSUPPORTED_VERSION = -32022,
};

typedef struct {
    const char *name;
    bool has_batches;
    bool is_stateless;     /* no initialize: each request names the revision */
    bool omits_id;         /* an id that could not be read is left out, and not null */
    bool tools_take_blame; /* wrong arguments are a tool's result, and not a protocol error */
} Revision;

typedef struct {
    const Revision *agreed; /* by initialize, or NULL */
    const Revision *last;   /* of the latest request that had one, or NULL */
    json_t *client;         /* the name that initialize gave, or NULL. The server frees it */
} Conversation;

/* What a message comes to. It owns its JSON, and all of it is NULL for one that needs nothing. */
typedef struct {
    json_t *answer;
    json_t *cancels; /* a request's id */

    const Tool *tool; /* to be called, for protocol_answer */
    json_t *arguments;
    json_t *caller; /* as tool_call takes it */
    json_t *id;
    const Revision *revision;
} McpRequest;

McpRequest protocol_read(Conversation *conversation, json_t *message, bool in_batch);

/* Makes a result the request's answer, and takes over the reference. */
void protocol_answer(McpRequest *request, json_t *result);

/* The answer to a line whose id is unknown. */
McpRequest protocol_fault(const Conversation *conversation, int code, const char *message);

void request_free(McpRequest *request);
