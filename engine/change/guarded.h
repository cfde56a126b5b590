/* A change to who may sign approvals, or to a revocation. It is no code, and is held all the same.
 */
#pragma once

#include "engine/change/judge.h"

/* Adds each such change of a set that has a `base`. What is judged, and so approved, is a text that
 * shows the change and names the commit that last made one there. No other change has that text,
 * so the approval that once let a signer in cannot let them in again. */
void guarded_add(const Changes *changes, const Policy *policy, const char *origin,
                 JudgedFiles *files);
