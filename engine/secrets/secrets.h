/* Recognises secrets: their files, their variables' names and their values. Patterns are compiled
 * on first use and kept for the life of the process. Any number of threads may call at once. */
#pragma once

#include "engine/base/vec.h"

/* Whether a normal path, absolute or relative, is or lies in a place that holds credentials, by the
 * built-in list or by one of the policy's globs. */
bool secrets_is_path(const char *path, const Strings *globs);

/* The same, by the globs alone. */
bool secrets_matches(const char *path, const Strings *globs);

/* The places of the built-in list that have fixed names: absolute, or relative to a home. */
Strings secrets_places(Arena *arena);

/* Whether an environment variable's name marks it as a secret. Names match by word. */
bool secrets_is_name(const char *name);

typedef struct {
    size_t start, size;
    const char *kind; /* static, such as "GitHub token" */
} Secret;

typedef VEC(Secret) SecretList;

/* Real-looking credentials in any bytes, in order and not overlapping. Placeholders are left out.
 */
SecretList secrets_find(Arena *arena, Bytes bytes);

/* Only those that a provider's prefix or a BEGIN line marks, and not where such a prefix turns up
 * by chance in a long run of base64. For where a false find stops work. */
SecretList secrets_find_sure(Arena *arena, Bytes bytes);

/* Whether a value that is known to be a secret could be told from ordinary text. */
bool secrets_is_distinct(Bytes value);

/* Whether a value looks like a generated secret, whatever it is called. */
bool secrets_looks_generated(Bytes value);

/* A copy with each credential masked. Lines keep their numbers, Python stays valid, and masking
 * again changes nothing. */
Bytes secrets_mask(Arena *arena, Bytes bytes);

/* Masked and made valid UTF-8: the form in which any outside text is stored. NULL gives NULL. */
const char *secrets_mask_text(Arena *arena, const char *text);
