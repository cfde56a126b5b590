/* The variables that a command is not given. */
#pragma once

#include "engine/base/vec.h"

#define VARIABLE_OF_SSH_AGENT "SSH_AUTH_SOCK"

/* Whether this NAME=VALUE is a secret, or lends the use of one. */
bool variables_is_secret(const char *entry);

/* The names of this process's secret variables, in order, but for those that are `granted`. */
Strings variables_find_secret(Arena *arena, const Strings *granted);

/* Whether a secret variable has just this value. */
bool variables_is_value(const char *text);

/* This process's environment, with no NULL yet, less those names. */
Strings variables_without(Arena *arena, const Strings *names);
