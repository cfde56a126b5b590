/* Masks a patch so that no mask hides code. A hunk alone does not show what is a string or a
 * comment, so each file is masked whole, and lends the patch its lines. */
#pragma once

#include "engine/base/arena.h"

/* git's options for the patch that is shown, and for the same with every line of its files. */
#define PATCH_USUAL "-U3"
#define PATCH_WHOLE "-U99999999"

Bytes masked_patch(Arena *arena, Bytes patch, Bytes whole);
