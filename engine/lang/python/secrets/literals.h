/* The string literals that their place in a program marks as credentials. Private to this folder.
 */
#pragma once

#include "engine/lang/python/syntax/parse.h"
#include "engine/policy/secrets/secrets.h"

/* Every literal of the source that has such a value, in order. */
SecretList literals_find(Arena *arena, Bytes source, const PyTree *tree);

/* A string token without its prefix and quotes. */
Bytes literals_body(Bytes token);
