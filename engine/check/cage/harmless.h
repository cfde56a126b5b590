/* What ordinary libraries try as they load or work. A match is refused like anything else, but only
 * noted. A row names who may try it, so the same attempt by the snippet itself still counts. */
#pragma once

#include "engine/check/cage/caller.h"
#include "engine/policy/policy.h"

bool harmless_matches(const Policy *policy, RuleSet rules, Caller caller, const char *target);
