/* The user's real tokens, and the placeholders that the agent holds in their stead. */
#pragma once

#include "net/proxy/request.h"

/* Gives each its value in this process and a placeholder, and drops those that are not set. */
bool tokens_gather(Arena *arena, Tokens *tokens, Error *error);

/* Replaces each placeholder that is the credential of an authentication header, or refuses the
 * request if its token may not go there. Anywhere else a placeholder is harmless text. */
bool tokens_put_in(const Tokens *tokens, Request *request);

/* Overwrites each hidden text with stars. Returns how many of the bytes are settled: the rest could
 * be the start of one, and must be offered again with what follows. */
size_t tokens_hide(const Strings *hidden, char *bytes, size_t size);
