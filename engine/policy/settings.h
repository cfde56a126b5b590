/* What a policy's text sets, without its comments, its layout and its order. */
#pragma once

#include "engine/base/vec.h"

/* "[rules] subprocess = hold", sorted. The built-in policy has none. */
Strings policy_settings(Arena *arena, const char *text);

/* A line for each setting that went, after a -, and that came, after a +. "" if they are alike. */
const char *policy_settings_diff(Arena *arena, const Strings *old, const Strings *new);
