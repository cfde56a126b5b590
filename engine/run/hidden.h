/* Finds what --hide-secrets closes. Landlock goes by file and not by name, so they are looked for
 * before the command starts. */
#pragma once

#include "engine/policy/policy.h"

/* The secret files and folders that this user could read, with links resolved: the known places in
 * the home and the system, all in the working tree, and those near the top of the home and of each
 * writable folder. Fails for a working tree too large to search. */
bool hidden_find(Arena *arena, const Policy *policy, const char *folder, const Strings *writable,
                 Strings *found, Error *error);

/* Its parts: the known places and the policy's absolute globs; and a folder, to this depth. */
bool hidden_find_known(Arena *arena, const Policy *policy, Strings *found, Error *error);
bool hidden_find_under(Arena *arena, const Policy *policy, const char *folder, int depth,
                       Strings *found, Error *error);

enum { HIDDEN_NEAR = 3, HIDDEN_WHOLE = 200 };

/* Whether this NAME=VALUE is kept from the command. */
bool hidden_is_variable(const char *entry);
