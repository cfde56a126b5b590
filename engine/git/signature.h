/* SSH signatures, as git makes and checks them: by `ssh-keygen -Y`, under a namespace of our own,
 * so that no signature of a commit or a file can pass for one. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/base/vec.h"

#define SIGNATURE_NAMESPACE "cagecheck"
#define SIGNATURE_START "-----BEGIN SSH SIGNATURE-----\n"

/* `key` is as git's user.signingkey: a private key's file, or a public key that ssh-agent holds, as
 * a file or spelled out. ssh-keygen may ask on the terminal. One signature a text is appended. */
bool signature_make(Arena *arena, const char *key, const Strings *texts, Strings *signatures,
                    Error *error);

/* The public key that it names, as "ssh-ed25519 AAAA..."; NULL if this is no signature. */
const char *signature_key(Arena *arena, const char *signature);

/* Set `arena` and `allowed`, and leave the rest zero. */
typedef struct {
    Arena *arena;
    Bytes allowed; /* an allowed_signers file */
    Map names;     /* by key: who has it, or "" */
} Signers;

typedef enum {
    SIGNATURE_TRUSTED,
    SIGNATURE_UNTRUSTED, /* it is right, and no signer may use its key now */
    SIGNATURE_WRONG,
    SIGNATURE_UNCHECKED, /* ssh-keygen did not answer */
} SignatureState;

/* Gives the name that a trusted signer is listed under. */
SignatureState signature_check(Signers *signers, Bytes text, const char *signature,
                               const char **name);
