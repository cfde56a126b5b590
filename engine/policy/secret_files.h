/* Finds the secrets that a command is not to read. Landlock goes by file and not by name, so they
 * are looked for before the command starts. */
#pragma once

#include "engine/policy/policy.h"

#include <time.h>

/* The secret files and folders that this user could read, with links resolved: the known places in
 * the home and the system, all in the working tree, and those near the top of the home and of each
 * writable folder, less the `samples`, as samples.h knows them. Fails if a folder cannot be
 * searched, or is too large. */
bool secret_files_find(Arena *arena, const Policy *policy, const char *folder,
                       const Strings *writable, Strings *found, Strings *samples, Error *error);

/* Its parts: the known places and the policy's absolute globs; and a folder, to this depth. */
bool secret_files_find_known(Arena *arena, const Policy *policy, Strings *found, Error *error);
bool secret_files_find_under(Arena *arena, const Policy *policy, const char *folder, int depth,
                             Strings *found, Error *error);

enum { SECRET_FILES_NEAR = 3, SECRET_FILES_WHOLE = 200 };

/* Whether a file that is met where no search has been is a secret, by its name. One that was made
 * after `own_since`, unless that is NULL, is the command's own. */
bool secret_files_is_met(const Policy *policy, const char *path, int handle,
                         const struct timespec *own_since);

/* Whether it lies in installed software, which brings sample keys. */
bool secret_files_is_installed(const char *path);
/* The same, but these are the user's own wherever they lie, as /usr/src/app is. */
bool secret_files_is_installed_in(const Strings *folders, const char *path);
