/* Which commits a set of changes adds to a repository and loses, and which refs it moves. */
#pragma once

#include "engine/change/loss/caged_git.h"
#include "engine/change/loss/impact.h"

/* Fills the impact, in `arena`. `new_objects`, unless it is NULL, gets the ids that only the added
 * commits reach. Fails where git does. */
bool commits_compare(CagedGit *caged, Arena *arena, RepositoryImpact *impact, Strings *new_objects);
