/* Tells the supervisor of refusals. */
#pragma once

#include "net/proxy/state.h"

/* Each part of the request's address that holds a secret is left out, and so is such a `target`. */
void report_request(const Proxy *proxy, Request *request);
void report_connection(const Proxy *proxy, const char *target, const HttpRefusal *refusal);
