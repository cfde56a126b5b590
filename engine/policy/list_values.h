/* The values of the keys that repeat. Each function gives the value as the policy keeps it, or NULL
 * if `key` cannot take it. Private to engine/policy. */
#pragma once

#include "engine/policy/policy.h"

typedef const char *ListValue(Policy *policy, const char *key, const char *value, Error *error);

ListValue list_value_readable, list_value_file, list_value_allowed, list_value_denied,
    list_value_token, list_value_api, list_value_variable;
