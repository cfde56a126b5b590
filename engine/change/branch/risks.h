/* The judgement of a set of changes between two commits, and the order in which to read it. */
#pragma once

#include "engine/change/changes.h"
#include "engine/change/loss/impact.h"
#include "engine/finding/finding.h"

/* Adds what its code brings in, new credentials and what runs later to the findings, gives each
 * change its size and its risk, and sorts the set by that. `hooks` is the folder that holds the
 * repository's hooks, absolute; or NULL. Nothing is lost that git cannot restore. Fails only if git
 * does. */
bool risks_judge(Changes *changes, const char *hooks, Findings *findings, Impacts *impacts,
                 Error *error);
