/* The user's repository, and the upstream behind it. The way there, which may hold credentials, is
 * read from the user's configuration each time and is kept nowhere. */
#pragma once

#include "engine/git/git.h"

#define UPSTREAM_REMOTE "origin"
#define UPSTREAM_OTHER "other"
#define BRANCH_REFS "refs/heads/"

typedef struct {
    const char *top;    /* the working tree, or a bare repository itself */
    const char *common; /* the git folder that its worktrees share */
    const char *hash;   /* "sha1" or "sha256" */
} Repository;

/* `folder` is any folder of it. */
bool repository_find(Arena *arena, const char *folder, Repository *repository, Error *error);

typedef struct {
    const char *shown;        /* its URL or path, without credentials */
    const char *path;         /* if it is on this machine; else NULL */
    bool is_itself;           /* the repository has no origin */
    const char *name, *email; /* the user's; or NULL */
    GitCall call;             /* in which UPSTREAM_REMOTE names it */
    Strings also_pushed;      /* the URLs that a push goes to, besides or in place of the first */
    Strings safe_folders;     /* the user's safe.directory */
} Upstream;

/* `git_dir` is the supervisor's bare repository, in which `call` works. */
bool upstream_find(Arena *arena, const Repository *repository, const char *git_dir,
                   Upstream *upstream, Error *error);

/* One of `also_pushed`, which its `call` names UPSTREAM_OTHER. */
Upstream upstream_other(Arena *arena, const Upstream *upstream, size_t which);

typedef struct {
    const char *name, *commit;
    const char *alias_of; /* the branch that it stands for, if it is a symbolic ref */
} Branch;

typedef struct {
    VEC(Branch) all;
    const char *head; /* the one that HEAD names; NULL if that is not known, or has no commit */
} Branches;

/* Those under `prefix` of the repository that `where` names. */
bool branches_list(Arena *arena, const GitCall *call, const char *where, const char *prefix,
                   Branches *branches, Error *error);

const Branch *branches_find(const Branches *branches, const char *name);

/* HEAD's branch, or else the usual one if it is there, or else NULL. */
const char *branches_default(const Branches *branches);

/* Without BRANCH_REFS, if it begins with that. */
const char *branch_short_name(const char *name);

/* Whether the name is a way to spell that branch. */
bool branch_is_spelled(const char *name, const char *branch);

/* Fails, with the reason, if pushing to this branch could move or make the default one. */
bool upstream_may_assign(Arena *arena, const Upstream *upstream, const Branches *branches,
                         const char *branch, Error *error);

/* Makes the branches and tags of the supervisor's repository those of `where`. */
bool upstream_fetch(Arena *arena, const GitCall *call, const char *where, const char *prefix,
                    Error *error);

/* The branch that a git folder's HEAD names. In the supervisor's, that is the default one. */
const char *bare_head(Arena *arena, const char *git_dir, Error *error);
bool bare_set_head(const char *git_dir, const char *branch, Error *error);
