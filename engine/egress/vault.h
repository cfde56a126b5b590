/* The exact values of the user's own secrets, gathered outside the cage, and the search for them
 * and for known credential shapes in what an agent sends. */
#pragma once

#include "engine/policy/policy.h"

typedef struct Vault Vault;

/* From this process's environment, the user's credential files and the repository's .env files. */
Vault *vault_gather(const Policy *policy, const char *repo);

/* Adds what a file holds, whatever its values are named. */
void vault_add_file(Vault *vault, const Policy *policy, const char *path);

/* Adds one value, however it looks. `what` must outlive the vault. */
void vault_add(Vault *vault, const char *value, const char *what);

/* An empty one, whose search finds no shapes. */
Vault *vault_of_values(void);

/* Why some of the user's secrets may be missing, with the way out; or NULL. With a gap, every
 * search finds "unscannable". */
const char *vault_gap(const Vault *vault);

/* A text that the agent was given in place of a token, and that is therefore no find. */
void vault_excuse(Vault *vault, const char *placeholder);

typedef struct {
    const char *rule;  /* an id of event.h's; NULL if nothing was found */
    const char *what;  /* "a GitHub token", "the value of $NPM_TOKEN": never the value */
    const char *under; /* the encodings around it, as "base64 in gzip"; or NULL */
    size_t at;         /* where it, or the outermost encoding, starts */
} Leak;

/* Looks through gzip, zip, deflate, base64, hex, URL encoding, JSON escapes and UTF-16 too, 12
 * deep. What is deeper, or unpacks to over 32 MB, is a find. Threads may call it side by side. */
Leak vault_search(const Vault *vault, Arena *arena, Bytes bytes);

void vault_free(Vault *vault);
