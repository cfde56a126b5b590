/* The `command` of a receipt as JSON, and back. What engine/receipt/json.h says of fields holds. */
#pragma once

#include "engine/receipt/receipt.h"

#include <jansson.h>

/* Null for a snippet. The caller owns it. */
json_t *command_json_write(const Receipt *receipt);

/* Sets `command` and `recommendation`. False if a field is missing or unknown. */
bool command_json_read(json_t *json, Receipt *receipt);
