/* Agents often edit a file with a few lines of Python in a shell command. */
#pragma once

#include "engine/change/tool_call/effects.h"
#include "engine/policy/policy.h"

/* Adds, as FILE_UNKNOWN, the files that the scan sees such text write. Scripts are not asked.
 * `top` is as in Findings. */
void hook_add_writes(Effects *effects, const Policy *policy, const char *top);
