/* SHA-256 and random identifiers, as lower-case hexadecimal text. */
#pragma once

#include "engine/base/arena.h"

char *digest_sha256(Arena *arena, Bytes bytes);

/* Of an open file of any size, only to be compared with another from here; or NULL. It is BLAKE2,
 * which is several times as fast, and a hole costs nothing. */
char *digest_file(Arena *arena, int fd);

/* Sixteen digits. */
char *digest_random_id(Arena *arena);
