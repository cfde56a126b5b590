/* Credentials in a command's words, each of which ends in a NUL. The shell has parted them, so a
 * value's place is enough, however short or plain it is. Private to engine/policy/secrets. */
#pragma once

#include "engine/policy/secrets/secrets.h"

/* What secrets_find gives, and whatever stands where a known program takes its password. */
SecretList words_find_placed(Arena *arena, Bytes words);

/* The values of NAME=VALUE and --NAME VALUE. */
SecretList words_find_named(Arena *arena, Bytes words);
