/* Which of a repository's shared approvals count. They are read from the working tree, since their
 * signatures vouch for them. Who may sign is read from the base commit, so that a change cannot
 * approve itself; and what that commit revokes stays revoked, whoever signed it. Only the files
 * that are asked for are read, and git is started only when one of them is there. */
#pragma once

#include "app/shared/file.h"
#include "engine/git/signature.h"

#define AUTO_SHARED CLEANUP(shared_close)

/* Set `base` and `root`, and leave the rest zero. */
typedef struct {
    const char *base, *root;
    Arena arena;
    bool is_listed, knows_base, knows_depth;
    bool is_shallow;         /* it lacks its first commit */
    const char *origin;      /* then, the digest of that remote's address; or NULL */
    Strings names;           /* of the approvals */
    Map by_finding, by_path; /* Strings of those, by that part of the name */
    Map revoked, in_base;    /* names of revocations: in the working tree, and in the base */
    const char *repository;  /* as a SharedFile has it; NULL if `fault` says why that is unknown */
    const char *fault;
    Signers signers;
    Map pairs;  /* for shared_file_read */
    Map masked; /* texts that many approvals have in common */
} Shared;

void shared_close(Shared *shared);

/* Each fills in its part of the struct, once. */
void shared_list(Shared *shared);
void shared_read_base(Shared *shared);

bool shared_is_shallow(Shared *shared);

/* For a SharedFile: of this working tree, and of its remotes `origin` and `upstream`. */
const char *shared_addresses(Shared *shared);

/* Whether the file of this name is intact. Nothing vouches for what it says. */
bool shared_read(Shared *shared, const char *name, SharedFile *file);

/* Why the file of this name counts for nothing, as "is forged: ...", whether or not it is revoked.
 * NULL if it counts, and then `by` is its signer as the base names them. */
const char *shared_open(Shared *shared, const char *name, SharedFile *file);

/* Reads the base and checks a signature now if this file has an approval, so that workers which are
 * forked later need not each do that. */
void shared_prepare(Shared *shared, const char *path);

/* "was revoked by ...", or NULL. The approval itself need not have been shared. */
const char *shared_revocation(Shared *shared, SharedFile approval);

/* Those that stand for the finding which `wanted` names by its path, fingerprint and source. A file
 * that was renamed, and no more, keeps its approvals. */
typedef struct {
    SharedFiles standing;
    const char *fault; /* as "its shared approval is forged: ...", for one that does not; or NULL */
    bool is_revoked;
} SharedAnswer;

SharedAnswer shared_find(Shared *shared, const SharedFile *wanted);
