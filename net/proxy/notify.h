/* Tells the supervisor of refusals, and a run with grants of every request. */
#pragma once

#include "net/proxy/state.h"

/* Each part of the request's address that holds a secret is left out, and so is such a `target`. */
void notify_request(const Proxy *proxy, Request *request);
void notify_connection(const Proxy *proxy, const char *target, const HttpRefusal *refusal);

/* For a run with grants. The first tells only of a name that is not granted. */
void notify_lookup(const Proxy *proxy, const char *name);
void notify_dropped(Request *request);
