/* Files that have a secret's name and hold none. Hiding them would only break tools. */
#pragma once

#include "engine/base/vec.h"

/* Settings with no credential, such as an .npmrc that names a registry, or certificates alone. */
bool samples_is_plain_settings(const char *path);

/* For git's settings that hold a credential, their text with it masked; else NULL. Git cannot
 * work without them. */
const char *samples_git_settings(Arena *arena, const char *path);

/* Whether its name or a folder below `top` marks it as made for tests or as an example. */
bool samples_is_named_so(const char *path, const char *top);

/* Those of these paths that are named so, and that stand just as the repository at `top` has them
 * committed. None if git cannot say. */
Strings samples_committed(Arena *arena, const char *top, const Strings *paths);
