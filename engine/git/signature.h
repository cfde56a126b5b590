/* SSH signatures, as git makes and checks them: by `ssh-keygen -Y`, under a namespace of our own,
 * so that no signature of a commit or a file can pass for one. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/base/vec.h"

#define SIGNATURE_NAMESPACE "cagecheck"

/* `key` is as git's user.signingkey: a private key's file, or a public key that ssh-agent holds, as
 * a file or spelled out. ssh-keygen may ask on the terminal. NULL on failure. */
const char *signature_make(Arena *arena, const char *key, const char *text, Error *error);

/* The public key that it names, as "ssh-ed25519 AAAA..."; NULL if this is no signature. */
const char *signature_key(Arena *arena, const char *signature);

/* Set `arena` and `allowed`, and leave the rest zero. */
typedef struct {
    Arena *arena;
    Bytes allowed; /* an allowed_signers file */
    Map checked;   /* so that each signature is checked once */
} Signers;

typedef enum {
    SIGNATURE_TRUSTED,
    SIGNATURE_UNTRUSTED, /* it is right, and no signer may use its key now */
    SIGNATURE_WRONG,
    SIGNATURE_UNCHECKED, /* ssh-keygen did not answer */
} SignatureState;

typedef struct {
    SignatureState state;
    const char *name; /* that a trusted signer is listed under */
} Signed;

Signed signature_check(Signers *signers, const char *text, const char *signature);
