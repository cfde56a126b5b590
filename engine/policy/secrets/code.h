/* What a mask must leave in sight, because it could run. Private to engine/policy/secrets. */
#pragma once

#include "engine/policy/secrets/secrets.h"

/* In any text: whether this part of it is a call or a command by itself, or is called or set. */
bool code_is_at(Bytes text, Bytes part);

/* Parts Python's finds, which are in order, into those that may be masked and those in `code`. */
SecretList code_sift(Arena *arena, Bytes source, const SecretList *found, SecretList *code);

/* The source after any byte order mark, as the parser takes it. */
Bytes code_without_mark(Bytes source);

/* A string token without its prefix and quotes, and then with its quotes and backslashes unescaped.
 */
Bytes code_string_body(Bytes token);
Bytes code_unescape(Arena *arena, Bytes body);
