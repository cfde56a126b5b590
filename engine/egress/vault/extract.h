/* Picks the secret values out of a variable or a credential file. Private to the vault. */
#pragma once

#include "engine/egress/vault/values.h"

typedef struct {
    Vault *vault;
    const char *what;     /* as a Leak will name it */
    bool all_secret;      /* so a value counts whatever its name, if it looks generated */
    const char *template; /* public text, such as .env.example's: no value in it counts. Or NULL */
} SecretSource;

/* Whether the name marks the value as a secret, and not as a setting such as API_KEY_HEADER's. */
bool extract_is_secret(const char *name, const char *value);

/* `secret` says that the whole value is one; otherwise only a credential within it counts. */
void extract_variable(const SecretSource *source, const char *value, bool secret);

/* JSON, or lines as INI, YAML, TOML, .env, .netrc and .pgpass have them, or one bare token. */
void extract_file(const SecretSource *source, const char *path, const char *text);
