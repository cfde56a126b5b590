/* The grants that a person gives, and those that are saved for a folder in their own configuration.
 * Only the command line and the console call this: an MCP client and `replay` have no grants, and a
 * hook lets no agent ask for one. Results live in the arena. */
#pragma once

#include "engine/policy/grant.h"
#include "engine/policy/policy.h"

/* Checks them, and gives each its full form: a real path, a normal host, a secret with its host.
 * `with_saved` adds those of the folder, and is only for a person who is there to see it. */
bool grants_settle(Arena *arena, const Policy *policy, const char *folder, const GrantList *given,
                   bool with_saved, GrantList *settled, Error *error);

/* False inside a cage, where no answer is a person's. */
bool grants_are_possible(void);

/* For `run`, where each narrows the network and admits every method. */
bool grants_of_hosts(Arena *arena, const Policy *policy, const Strings *hosts, GrantList *settled,
                     Error *error);

/* The folder is absolute, with links resolved. */
bool grants_saved(Arena *arena, const char *folder, GrantList *saved, Error *error);

/* Adds settled ones to those that it has. */
bool grants_save(const char *folder, const GrantList *grants, Error *error);
bool grants_forget(const char *folder, Error *error);
