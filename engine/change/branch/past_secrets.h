/* A merge brings every commit of a branch along, with what later commits have dropped. */
#pragma once

#include "engine/change/changes.h"
#include "engine/finding/finding.h"

/* Adds a finding for each provider's token or key that only the branch's commits have, in a file or
 * a message. `changes` are its result, which is judged by itself. Fails only if git does. */
bool past_secrets_judge(const Changes *changes, const ReviewedBranch *branch, Findings *findings,
                        Error *error);
