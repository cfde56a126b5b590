/* Changes of a policy, each a link of the chain whose note is the diff. */
#pragma once

#include "db/chain.h"

#define KIND_POLICY "policy"

/* The settings with which that file was last used, or NULL. */
bool policies_last(Db *db, const char *path, Arena *arena, const char **settings, Error *error);

/* The link's name is the path. Call it inside a writing transaction. */
bool policies_add(Db *db, Link link, const char *settings, Error *error);
