/* The effects of shell text: the code that it runs, the files that its redirections and the common
 * programs change, and its own findings. Every branch counts as taken. What any other program does
 * is not seen. */
#pragma once

#include "engine/lang/shell/scan/effects.h"

/* Follows `effects->command` from `effects->start`. Paths and words in the result may hold the gaps
 * of engine/lang/shell/syntax.h. */
bool shell_follow(Effects *effects, Error *error);
