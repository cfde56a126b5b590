/* The folder of a repository in which its shared approvals lie, and the list of who may sign. */
#pragma once

#include <stdbool.h>

#define SHARED_FOLDER ".cagecheck"
#define SHARED_SIGNERS SHARED_FOLDER "/allowed_signers"
#define SHARED_APPROVALS SHARED_FOLDER "/approvals"

/* An approval and its revocation have one name but for these endings. */
#define SHARED_APPROVED ".approved.txt"
#define SHARED_REVOKED ".revoked.txt"

/* Whether a normal path is such a folder, of any repository, or lies in one. */
bool shared_files_holds(const char *path);

/* Whether a change to this path, from a repository's top, could make more approvals count: any to
 * the signers, and one to a revocation that `was_there`. */
bool shared_files_is_guarded(const char *path, bool was_there);
