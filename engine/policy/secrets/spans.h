/* The steps of masking, for this folder and for a language that masks its own source. */
#pragma once

#include "engine/policy/secrets/secrets.h"

/* Masking one credential can lay bare the start of the next. */
enum { SPANS_MOST_PASSES = 8 };

Bytes spans_value(Bytes text, const Secret *secret);

/* The finds of both, in order and joined where they overlap. `a` is in order, and gives the kind of
 * two that start together. */
SecretList spans_merge(Arena *arena, SecretList a, SecretList b);

/* As secrets_find, but a private key becomes its lines, so that quotes and line ends stay. */
SecretList spans_find(Arena *arena, Bytes text);

/* The finds that are not spared, and the copies of known values. */
SecretList spans_with_copies(Arena *arena, Bytes text, SecretList found, const SecretsKnown *known);

void spans_learn(SecretsKnown *known, Bytes text, SecretList found);
Bytes spans_mask(Arena *arena, Bytes text, SecretList found);
