/* What a review of a branch covers: just what merging it would change, and the commits for that. */
#pragma once

#include "app/branch/subject.h"
#include "engine/change/changes.h"
#include "engine/git/borrowed.h"

/* Fills an empty set, whose `git` is borrowed, and the rest of the subject's branch but for its
 * refusals and tests. `approved` is the last review that stands approved, with its receipt's id; or
 * NULL. */
bool branch_compare(BranchSubject *subject, const GitHabits *habits, const ReviewedBranch *approved,
                    const char *approved_id, Changes *changes, Error *error);
