/* How each coding agent wants a hook to answer. */
#pragma once

#include "app/hook.h"

#include <jansson.h>

/* Whether the agent can be told this outcome with a clean exit, and then in `*answer` any JSON to
 * print. If not, the call is to be refused. */
bool hook_answer(const char *agent, const json_t *input, const HookRuling *ruling, json_t **answer);
