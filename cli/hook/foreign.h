/* Calls that are not plainly bash or an edit. Each is judged as far as it can be read, and
 * `effects->unread` says where that is not far enough. */
#pragma once

#include "engine/lang/shell/scan/effects.h"

#include <jansson.h>

void hook_read_powershell(Effects *effects, const char *command);

/* What is typed into a program that runs already. */
void hook_read_typed(Effects *effects, const char *typed);

/* Any commands and patches in the input of a tool that is not known. With `is_vouched`, the user
 * has said that they mean what they would to bash. */
bool hook_read_unknown(Effects *effects, const char *tool, json_t *input, bool is_vouched,
                       Error *error);
