/* Private to engine/policy/secrets. */
#pragma once

#include "engine/policy/secrets/secrets.h"

/* The finds of both, in order and joined where they overlap. `a` is in order, and gives the kind of
 * two that start together. */
SecretList spans_merge(Arena *arena, SecretList a, SecretList b);
