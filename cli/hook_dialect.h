/* What each coding agent sends to a hook, and how it wants to be answered. */
#pragma once

#include "app/hook.h"
#include "engine/receipt/claim.h"

#include <jansson.h>

/* Fills in the effects of the input's tool call. A tool that neither writes files nor runs commands
 * has none. */
bool hook_dialect_read(const json_t *input, Effects *effects, Error *error);

/* Whether the agent can be told this outcome with a clean exit, and then in `*answer` any JSON to
 * print. If not, the call is to be refused. */
bool hook_dialect_answer(const char *agent, const json_t *input, const HookRuling *ruling,
                         json_t **answer);

/* Who says that it makes the call, and why. The input owns the texts. */
Claim hook_dialect_claim(const char *agent, const json_t *input);
