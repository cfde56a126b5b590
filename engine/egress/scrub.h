/* Copies of the user's files without their secrets. The data is NULL where none can be made. */
#pragma once

#include "engine/egress/vault.h"

/* Any file. What looks like a credential is masked, and a line with one of the vault's is left out.
 */
Bytes scrub_text(Arena *arena, const Vault *vault, Bytes text);

/* JSON or TOML, which stays valid. A secret becomes the placeholder for the name that it has. */
Bytes scrub_settings(Arena *arena, const Vault *vault, Bytes text);
