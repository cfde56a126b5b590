/* The steps that put masks in place of credentials, and of their copies where nothing marks them:
 * for this folder, and for a language that masks its own source. */
#pragma once

#include "engine/policy/secrets/secrets.h"

/* Masking one credential can lay bare the start of the next. */
enum { MASK_MOST_PASSES = 8 };

/* A private key becomes its lines, so that quotes and line ends stay. */
SecretList mask_by_lines(Arena *arena, Bytes text, SecretList found);

/* The finds that are not spared, and the copies of known values. */
SecretList mask_with_copies(Arena *arena, Bytes text, SecretList found, const SecretsKnown *known);

void mask_learn(SecretsKnown *known, Bytes text, SecretList found);
Bytes mask_apply(Arena *arena, Bytes text, SecretList found);
