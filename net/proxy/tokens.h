/* The user's real tokens, and the placeholders that the agent holds in their stead. */
#pragma once

#include "net/proxy/state.h"

/* Gives each its value in this process and a placeholder, and drops those that are not set. */
bool tokens_gather(Arena *arena, Tokens *tokens, Error *error);

/* Works out the forms of each one's value. */
void tokens_prepare(Arena *arena, Tokens *tokens);

/* Replaces each placeholder that is the credential of an authentication header, or refuses the
 * request if its token may not go there. Anywhere else a placeholder is harmless text to an
 * agent. A granted one is replaced in any header too, in the URL, and in a field of the body that
 * is named for a key. */
bool tokens_put_in(const Proxy *proxy, const Tokens *tokens, Request *request);

/* With ${NAME} for each placeholder that may go to this request's host. So the search finds only
 * those that may not, and a person sees which key it is. */
Bytes tokens_named(const Tokens *tokens, Request *request, Bytes text);
const char *tokens_named_in_header(const Tokens *tokens, Request *request, const char *value);

/* Some clients keep their headers when a token's host sends them on to another, and some hosts
 * keep the query. There the key is left out, and the request's `dropped` says so. */
void tokens_note_redirect(Request *request, const Headers *answer);
void tokens_drop_after_redirect(const Tokens *tokens, Request *request);

/* A copy of one line of an answer's head. In a link a granted key becomes its placeholder again, so
 * that the code can follow it. */
char *tokens_hide_in_header(Request *request, Bytes line);

/* Overwrites each hidden text with stars, also where its signs are escaped. Returns how many of the
 * bytes are settled: the rest could be the start of one, and must be offered again with what
 * follows. */
size_t tokens_hide(const Strings *hidden, char *bytes, size_t size);
