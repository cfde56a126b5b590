/* The packages that a project's manifest asks for. */
#pragma once

#include "engine/base/vec.h"

bool dependencies_is_manifest(const char *path);

/* Each by its name, and where it is not to come from the registry, with its source. A version is
 * no part of that. The bytes may be empty, and have a NUL after them. */
Strings dependencies_of(Arena *arena, const char *path, Bytes bytes);

/* Those of a package.json or composer.json that run when it is installed, as "NAME: COMMAND". */
Strings dependencies_install_scripts(Arena *arena, const char *path, Bytes bytes);
