/* Decides whether a request may leave. Nothing here resolves a name or connects. */
#pragma once

#include "net/proxy/state.h"

/* Once, before any thread starts. */
void judge_open(void);

/* Each is false if it refuses the request. The first needs no body. */
bool judge_head(const Proxy *proxy, const Arrival *arrival, Request *request);
bool judge_whole(const Proxy *proxy, Request *request);

/* Why the policy refuses the host; all zero if it does not. */
HttpRefusal judge_host(const Proxy *proxy, Host host);

/* vault_search, by a few threads at a time, which bounds the memory for what it unpacks. */
Leak judge_search(const Proxy *proxy, Arena *arena, Bytes bytes);
