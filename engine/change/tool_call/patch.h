/* What Codex would do with a patch in its own form, from `*** Begin Patch` to `*** End Patch`. */
#pragma once

#include "engine/lang/shell/scan/effects.h"

/* Fails if the text is no such patch. A file that its changes do not fit is a FILE_BAD_EDIT. */
bool patch_apply(Effects *effects, const char *folder, const char *patch, Error *error);
