/* The effects of an agent's shell command, with those of the diffs and patches that it applies. */
#pragma once

#include "engine/lang/shell/scan/effects.h"

/* For `effects->command`. Its own deeds go to `effects->findings`. */
bool shell_effects(Effects *effects, Error *error);
