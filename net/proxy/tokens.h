/* The user's real tokens, and the placeholders that the agent holds in their stead. */
#pragma once

#include "engine/egress/hosts.h"
#include "net/proxy/request.h"

typedef struct {
    const HostToken *token;
    const char *value, *placeholder;
} HeldToken;

typedef VEC(HeldToken) Tokens;

/* Those whose variables are set in this process. */
bool tokens_gather(Arena *arena, const Hosts *hosts, Tokens *tokens, Error *error);

/* Replaces each placeholder that is the credential of an authentication header, or refuses the
 * request if its token may not go there. Anywhere else a placeholder is harmless text. */
bool tokens_put_in(const Tokens *tokens, Request *request);

/* Overwrites each hidden text with stars. Returns how many of the bytes are settled: the rest could
 * be the start of one, and must be offered again with what follows. */
size_t tokens_hide(const Strings *hidden, char *bytes, size_t size);
