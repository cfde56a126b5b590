/* Which data a set of changes loses, by what its files hold and not by their names or sizes. */
#pragma once

#include "engine/change/loss/future.h"
#include "engine/change/loss/impact.h"
#include "engine/policy/policy.h"

/* `future` is that of these changes, and copies are looked for in `folders`. The result is in the
 * set's arena. What cannot be compared is lost. It may fork. */
Impacts loss_judge(const Changes *changes, const Future *future, const Strings *folders,
                   const Policy *policy);
