/* A hook's input, as the effects of the tool call in it. */
#pragma once

#include "engine/change/tool_call/effects.h"

#include <jansson.h>

/* A tool that neither writes files nor runs commands has none. `*folder` is where the agent works.
 */
bool hook_read_call(const json_t *input, Effects *effects, const char **folder, Error *error);
