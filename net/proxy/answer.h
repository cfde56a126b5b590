/* What the agent is told. */
#pragma once

#include "net/proxy/upstream.h"

#include <microhttpd.h>

/* The request's refusal, as text or, for a client that asks for it, as JSON. */
enum MHD_Result answer_refusal(struct MHD_Connection *connection, Request *request);

/* The server's response, piece by piece as it arrives. */
enum MHD_Result answer_response(struct MHD_Connection *connection, const Response *response,
                                Outbound *upstream);
