/* What a set of changes does to the folders, with the findings of judge.h for its code. */
#pragma once

#include "engine/change/changes.h"
#include "engine/change/loss/impact.h"
#include "engine/finding/finding.h"

/* The whole judgement of a set that is to be applied, or of any part of one, while the real files
 * are as it saw them: lost data, what acts later, a secret's new name, and what its code brings in.
 * `folders` are all that were rehearsed. The impacts are in the set's arena. What cannot be read is
 * held. It forks, so this process must have no other thread. */
Impacts impacts_judge(Changes *changes, const Strings *folders, Findings *findings);

/* Just what its code brings in, for a set whose sides are in git or in memory. Each of `impacts`
 * that it concerns is told. */
void impacts_judge_code(const Changes *changes, Findings *findings, Impact *impacts);

/* Fails, and names the file, if `part` would lose something that the whole set does not, or did
 * not when it was judged. */
bool impacts_judge_part(const Changes *whole, const Changes *part, const Strings *folders,
                        const Policy *policy, Error *error);
