/* Signs the approvals that were made in a repository, and their revocations, into its files. */
#pragma once

#include "app/finding_approval.h"

#define AUTO_SHARING CLEANUP(sharing_free)

/* `Sharing sharing = {0}` may be freed. The arena of `shared` owns it all. */
typedef struct {
    Shared shared;
    const char *key;    /* git's user.signingkey, or NULL */
    const char *signer; /* git's user.email, or else the user's name */
    SharedFiles files;  /* that are yet to be signed */
    size_t absent;      /* approvals left out, since the working tree lacks their files */
    bool lacks_signers;

    const char *unlisted; /* once signed: the line that the signers lack for this key, or NULL */
} Sharing;

/* For the repository that holds `folder`. It writes nothing. */
bool share_plan(Db *db, const char *folder, Sharing *sharing, Error *error);

/* Whether share_sign would write anything. */
bool share_has_work(const Sharing *sharing);

/* Also starts the list of signers, if there is none. A NULL `key` is git's. */
bool share_sign(Sharing *sharing, const char *key, Error *error);

/* "network_import socket in a.py: NOTE" */
const char *share_describe(Arena *arena, const SharedFile *file);

/* What was done and what to do next, as sentences. */
Strings share_outcome(Arena *arena, const Sharing *sharing);

void sharing_free(Sharing *sharing);
