/* Requirements, such as "rich>=13", as text. */
#pragma once

#include "engine/base/arena.h"

#include <stdbool.h>

/* A name, with any extras and versions. No path, address or option is one. */
bool requirement_is_valid(const char *text);

bool requirement_has_same_name(const char *one, const char *other);

/* The package that is likely to bring this module; or NULL. */
const char *requirement_for_module(Arena *arena, const char *module);
