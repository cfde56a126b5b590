/* The steps that put masks in place of credentials, and of their copies where nothing marks them:
 * for this folder, and for a language that masks its own source. */
#pragma once

#include "engine/base/pattern.h"
#include "engine/policy/secrets/secrets.h"

/* Masking one credential can lay bare the start of the next. */
enum { MASK_MOST_PASSES = 8 };

/* A private key becomes its lines, so that quotes and line ends stay. */
SecretList mask_by_lines(Arena *arena, Bytes text, SecretList found);

/* The finds that are not spared, and the copies of known values. */
SecretList mask_with_copies(Arena *arena, Bytes text, SecretList found, const SecretsKnown *known);

/* As secrets_mask_known, for a program of which only the comments and literals are known: `texts`
 * matches each, with a comment as its first group. A value that could run is spared. */
Bytes mask_script(Arena *arena, Bytes script, Pattern *texts, SecretsKnown *known);

void mask_learn(SecretsKnown *known, Bytes text, SecretList found);
Bytes mask_apply(Arena *arena, Bytes text, SecretList found);
