/* Tells the supervisor of refusals, and a run with grants of every request. */
#pragma once

#include "net/proxy/state.h"

/* Each part of the request's address that holds a secret is left out, and so is such a `target`. */
void report_request(const Proxy *proxy, Request *request);
void report_connection(const Proxy *proxy, const char *target, const HttpRefusal *refusal);

/* For a run with grants. The first tells only of a name that is not granted. */
void report_lookup(const Proxy *proxy, const char *name);
void report_dropped(Request *request);
