/* The named targets of [expect]. Private to engine/policy. */
#pragma once

#include "engine/policy/policy.h"

bool expect_allowed(RuleId rule);

/* The value as the policy keeps it, or NULL if it cannot name a target of this rule. */
const char *expect_parse(const Policy *policy, Arena *arena, RuleId rule, const char *value,
                         Error *error);

/* Appends a kept value as a policy spells it. Fails if no line can hold it. */
bool expect_spell(Buf *out, RuleId rule, const char *kept);

/* A path with ~ expanded, normal, and still relative if it was. */
const char *expect_path(const Policy *policy, Arena *arena, const char *value, Error *error);

bool expect_is_path(RuleId rule, const char *target);
bool expect_is_variable(const char *target);
