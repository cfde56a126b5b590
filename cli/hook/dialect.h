/* What each coding agent sends to a hook. */
#pragma once

#include "app/hook.h"
#include "engine/receipt/claim.h"

#include <jansson.h>

/* Fills in the effects of the input's tool call. A tool that neither writes files nor runs commands
 * has none. `known` are globs for other tools whose commands the user says are bash. */
bool hook_dialect_read(const char *agent, const json_t *input, const Strings *known,
                       Effects *effects, Error *error);

/* Cursor also runs Claude Code's hooks. */
bool hook_dialect_is_cursor(const char *agent, const json_t *input);

/* Cursor's own event for a command, which has no tool around it. */
bool hook_dialect_is_bare_command(const json_t *input);

/* Who says that it makes the call, and why. The input owns the texts. */
Claim hook_dialect_claim(const char *agent, const json_t *input);
