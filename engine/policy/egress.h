/* The values of [egress] and [agent]. Private to engine/policy. */
#pragma once

#include "engine/policy/keys.h"

/* The value as the policy keeps it, or NULL if this key cannot take it. */
const char *egress_parse(const PolicyKey *key, Policy *policy, const char *value, Error *error);
