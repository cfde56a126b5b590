/* Tells a secret that an edit brings in from one that the file held already. */
#pragma once

#include "engine/egress/vault.h"

/* The first find in `bytes` that `older` does not hold byte for byte. What is compressed, or
 * cannot be looked through, is never excused. */
Leak new_leak(const Vault *vault, Arena *arena, Bytes bytes, Bytes older);
