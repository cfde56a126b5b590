/* Reads many objects of a repository with few processes. */
#pragma once

#include "engine/git/git.h"

typedef struct {
    const char *id;
    const char *type; /* "blob", "tree", "commit" or "tag" */
    size_t size;
    const char *name; /* as it was asked for */
} GitObject;

typedef VEC(GitObject) GitObjects;

/* Those of the named objects that exist, in order. A name has no newline. */
bool objects_find(Arena *arena, const GitCall *call, const Strings *names, GitObjects *objects,
                  Error *error);

/* A NUL follows the bytes, which last until it returns. False ends the reading. */
typedef bool ObjectVisit(const GitObject *object, Bytes bytes, void *context);

/* The caller has bounded each size. Fails only if git does. */
bool objects_read(const GitCall *call, const GitObjects *objects, ObjectVisit *visit, void *context,
                  Error *error);

/* A mode is 0 on the side that has no such file. */
typedef struct {
    const char *commit; /* where commits were given on the input */
    unsigned old_mode, new_mode;
    const char *old_id, *new_id;
    const char *path; /* the new one, after a rename */
    bool unmerged;
    const char *from; /* the old one */
} TreeChange;

typedef VEC(TreeChange) TreeChanges;

/* Begins the words for a comparison of commits, in which no setting can hide a submodule. */
#define GIT_DIFF_TREE "diff-tree", "--ignore-submodules=none"

/* `words` are any of git's diff commands. Every folder is entered. */
bool objects_diff(Arena *arena, const GitCall *call, const char *const *words, const Strings *input,
                  TreeChanges *changes, Error *error);

/* The commit at which the two parted, or the empty tree if they share none. */
const char *objects_base(Arena *arena, const GitCall *call, const char *one, const char *other,
                         Error *error);
