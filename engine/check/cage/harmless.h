/* What ordinary libraries try as they load or work. A match is refused like anything else, but only
 * noted. A row names who may try it, so the same attempt by the snippet itself still counts. */
#pragma once

#include "engine/policy/policy.h"

/* `via` is a Caller's. */
bool harmless_matches(const Policy *policy, RuleSet rules, const char *via, const char *target);
