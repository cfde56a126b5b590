/* What a receipt is found by. targets.h has its paths and hosts. */
#pragma once

#include "engine/receipt/receipt.h"

/* The ids of those that block or hold, or that a command's refusals fall under, parted by spaces.
 */
const char *keywords_rules(Arena *arena, const Receipt *receipt);

/* What a search finds besides the source. The origin is among it if that names an agent's branch.
 */
Bytes keywords_text(Arena *arena, const Receipt *receipt, bool with_origin);
