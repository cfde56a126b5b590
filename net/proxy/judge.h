/* Decides whether a request may leave. Nothing here resolves a name or connects. */
#pragma once

#include "net/proxy/state.h"

/* Each is false if it refuses the request. The first needs no body. */
bool judge_head(const Proxy *proxy, const Arrival *arrival, Request *request);
bool judge_whole(const Proxy *proxy, Request *request);

/* Why the policy refuses the host; all zero if it does not. */
HttpRefusal judge_host(Host host, HostVerdict verdict);

/* vault_search, in its turn. */
Leak judge_search(const Proxy *proxy, Arena *arena, Bytes bytes);
