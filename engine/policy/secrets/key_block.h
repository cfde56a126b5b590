/* The body of a private key, however source code or a log has wrapped, quoted or cut it. Private to
 * engine/policy/secrets. */
#pragma once

#include "engine/base/mem.h"

/* How many of the bytes after a BEGIN line reach to the end of the key's material; 0 if none. */
size_t key_block_size(Bytes rest);

/* The next line of material in such a body from `at`, which moves on; empty at the end. */
Bytes key_block_line(Bytes body, size_t *at);
