/* Whether a value is a credential depends on what its name or place says of it. */
#pragma once

#include "engine/base/mem.h"

/* Each asks less of the value than the one before. */
typedef enum {
    HINT_NONE,
    HINT_NEAR,     /* among an account's other details: only what is plainly a password */
    HINT_VAGUE,    /* key, token: also random text that is no checksum */
    HINT_KEY,      /* signing_key, session_token: any random text */
    HINT_SECRET,   /* secret, api_key: also chosen text with a digit */
    HINT_PASSWORD, /* whatever a person might choose, but for a plain word */
} Hint;

/* Of a variable, key, option or prompt. */
Hint hint_of_name(Bytes name);

/* Whether the name holds one of these words, given in capitals as "LOGIN|SIGN IN". */
bool hint_has_word(Bytes name, const char *words);

/* weak_password, SAMPLE */
bool hint_names_example(Bytes name);

/* `name` is the one that gave the hint, or is empty. */
bool hint_fits(Hint hint, Bytes name, Bytes value);
