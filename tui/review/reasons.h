/* The stock reasons for a decision that fit a receipt's findings. */
#pragma once

#include "engine/receipt/wording.h"

RuleSet reasons_rules(const WordedFindings *findings);

/* Each list ends with NULL, and is valid until the next call of either. */
const char *const *reasons_to_approve(RuleSet found, bool is_rehearsal);
const char *const *reasons_to_reject(RuleSet found, size_t *count);
