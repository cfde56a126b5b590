/* Which of the scan's findings are about what a rehearsal contains: work inside its folders, and
 * programs and code that run behind the same walls. What they did is seen there, and nothing of it
 * lasts but the changes that a person reviews. */
#pragma once

#include "engine/finding/finding.h"

#define RULES_OF_PATHS                                                                             \
    (RULE_BIT(RULE_DESTRUCTIVE_CALL) | RULE_BIT(RULE_OUTSIDE_READ) | RULE_BIT(RULE_OUTSIDE_WRITE))

/* `start` is the working folder. Without `folders`, only relative paths lie inside. */
bool finding_is_contained(const Finding *finding, const Policy *policy, const char *start,
                          const Strings *folders);

/* REMEDY_TRY if a check was blocked only for such things, or for work in the home, whose
 * folders are added to `folders`. Else REMEDY_NONE. */
Remedy findings_remedy(Arena *arena, const FindingList *list, Strings *folders);
