/* Credentials in Python source, however broken. Nothing that could run is one: not in the code, nor
 * in a string that may be executed. */
#pragma once

#include "engine/lang/python/syntax/parse.h"
#include "engine/policy/secrets/secrets.h"

/* As secrets_find, with the literals that their place marks. `tree` is the source's, or NULL to
 * have it parsed. */
SecretList py_secrets_find(Arena *arena, Bytes source, const PyTree *tree);

/* Language's `learn_secrets` and `mask_secrets`. */
void py_secrets_learn(SecretsKnown *known, Bytes source);
Bytes py_secrets_mask(Arena *arena, Bytes source, SecretsKnown *known);
