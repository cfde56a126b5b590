/* From [secrets] path as people write it to the globs that protect what they meant. Private to
 * engine/policy. */
#pragma once

#include "engine/policy/policy.h"

/* An entry that holds one of these is one path only in quotes. */
#define SECRET_PATHS_SEPARATORS " \t;:|#"

/* The entry as it is kept, or NULL. */
const char *secret_paths_parse(Policy *policy, const char *key, const char *value, Error *error);

/* The other ways to read a value without quotes: as a list, or with a comment after it. */
Strings secret_paths_readings(const Policy *policy, Arena *arena, const char *value);

/* An entry as one glob, with the home put in. */
const char *secret_paths_glob(const Policy *policy, Arena *arena, const char *entry);

/* Fills `secret_globs` and `secret_paths`, by the links that there are now. */
void secret_paths_resolve(Policy *policy);
