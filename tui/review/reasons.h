/* The stock reasons for a decision that fit a receipt's findings. */
#pragma once

#include "engine/receipt/wording.h"

RuleSet reasons_rules(const WordedFindings *findings);
Strings reasons_to_approve(Arena *arena, RuleSet found, bool is_rehearsal);
Strings reasons_to_reject(Arena *arena, RuleSet found);
