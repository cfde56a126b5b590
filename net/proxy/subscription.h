/* Lends an agent the user's sign-in by subscription, where the policy names that agent's hosts. */
#pragma once

#include "engine/base/json.h"
#include "engine/policy/known_agents.h"
#include "net/proxy/state.h"

/* As tokens_put_in, for the access token. */
bool subscription_put_in(const Proxy *proxy, Request *request);

/* The agent whose refresh token this request would use at its own place; or NULL. */
const KnownAgent *subscription_renewed_by(const Proxy *proxy, Request *request);

/* Makes that request anew, with the real token, and keeps the new tokens outside. Gives an answer
 * with placeholders, which the caller owns, or NULL and the request's refusal. */
json_t *subscription_renew(const Proxy *proxy, const KnownAgent *agent, Request *request);
