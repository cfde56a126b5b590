/* The effects of the patches and diffs that a tool call applies. */
#pragma once

#include "engine/lang/shell/scan/effects.h"

/* What Codex would do with a patch in its own form, from `*** Begin Patch` to `*** End Patch`.
 * Fails if the text is no such patch. A file that its changes do not fit is a FILE_BAD_EDIT. */
bool patches_follow_codex(Effects *effects, const char *folder, const char *patch, Error *error);

/* All that `effects->command` does, its patches too. Its own deeds go to `effects->findings`. */
bool patches_follow_shell(Effects *effects, Error *error);
