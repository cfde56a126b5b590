/* The string literals that their place in a Python program marks as credentials. Private to
 * engine/policy/secrets. */
#pragma once

#include "engine/policy/secrets/secrets.h"

/* Every literal of the source that has such a value, in order. */
SecretList literals_find(Arena *arena, Bytes source, const PyTree *tree);
