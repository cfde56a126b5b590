/* What an agent must leave to a person: decisions, the policy, the database and the hook itself. */
#pragma once

#include "engine/lang/shell/scan/effects.h"
#include "engine/policy/policy.h"

/* What the call would do to those, as "change the policy (PATH)"; NULL if nothing. */
const char *hook_guard(Effects *effects, const Policy *policy);
