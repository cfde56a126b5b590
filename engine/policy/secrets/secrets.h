/* Recognises secrets: their files, their variables' names and their values. Patterns are compiled
 * on first use and kept for the life of the process. Any number of threads may call at once. */
#pragma once

#include "engine/base/map.h"
#include "engine/base/vec.h"

#define AUTO_KNOWN CLEANUP(secrets_known_free)

/* Whether a normal path, absolute or relative, is or lies in a place that holds credentials, by the
 * built-in list or by one of the policy's globs. */
bool secrets_is_path(const char *path, const Strings *globs);

/* The same, by the globs alone. */
bool secrets_matches(const char *path, const Strings *globs);

/* The path that an absolute glob's parts name before the first with a wildcard, and in `rest` the
 * glob from there on, which may be empty. */
const char *secrets_glob_top(Arena *arena, const char *glob, const char **rest);

/* The places of the built-in list that have fixed names: absolute, or relative to a home. */
Strings secrets_places(Arena *arena);

/* Whether an environment variable's name marks it as a secret. Names match by word. */
bool secrets_is_name(const char *name);

typedef enum {
    SECRET_WHOLE,
    SECRET_KEY_START, /* a private key's body; in a program, its first line */
    SECRET_KEY_LINE,  /* a later line of it */
    SECRET_COPY,      /* of a known value, where nothing marks it */
} SecretPart;

typedef struct {
    size_t start, size;
    const char *kind; /* static, such as "GitHub token" */
    SecretPart part;
} Secret;

typedef VEC(Secret) SecretList;

/* Real-looking credentials in any bytes, in order and not overlapping. Placeholders are left out.
 */
SecretList secrets_find(Arena *arena, Bytes bytes);

/* Only those that a provider's prefix or a BEGIN line marks, and not where such a prefix turns up
 * by chance in a long run of base64. For where a false find stops work. */
SecretList secrets_find_sure(Arena *arena, Bytes bytes);

/* In a command's words, each of which ends in a NUL. The shell has parted them, so where a known
 * program takes its password, any value is one. */
SecretList secrets_find_in_words(Arena *arena, Bytes words);

Bytes secrets_value(Bytes text, const Secret *secret);

/* The finds of both, in order and joined where they overlap. `a` is in order, and gives the kind of
 * two that start together. */
SecretList secrets_merge(Arena *arena, SecretList a, SecretList b);

/* Whether a value that is known to be a secret could be told from ordinary text. */
bool secrets_is_distinct(Bytes value);

/* Whether a value looks like a generated secret, whatever it is called. */
bool secrets_looks_generated(Bytes value);

/* A copy with each credential masked. Lines keep their numbers, Python stays valid, and masking
 * again changes nothing. */
Bytes secrets_mask(Arena *arena, Bytes text);

/* Masked and made valid UTF-8: the form in which any outside text is stored. NULL gives NULL. */
const char *secrets_mask_text(Arena *arena, const char *text);

/* Credentials to mask wherever they stand, but for plain words. `{0}` is ready. */
typedef struct {
    Arena arena;
    VEC(Bytes) values; /* sorted */
    bool starts[256];  /* by a hash of each one's first bytes */
    Map spared;
} SecretsKnown;

void secrets_learn(SecretsKnown *known, Bytes text);

/* This value is code, and is not masked from now on. */
void secrets_spare(SecretsKnown *known, Bytes value);
void secrets_known_free(SecretsKnown *known);

SecretList secrets_find_copies(Arena *arena, Bytes text, const SecretsKnown *known);

/* As secrets_mask, and the known values too. */
Bytes secrets_mask_known(Arena *arena, Bytes text, const SecretsKnown *known);

/* A command's words, masked and made valid UTF-8. Their credentials become known. */
Strings secrets_mask_words(Arena *arena, const Strings *words, SecretsKnown *known);
