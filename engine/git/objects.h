/* Reads many objects of a repository with few processes. */
#pragma once

#include "engine/git/git.h"

typedef struct {
    const char *id;
    const char *type; /* "blob", "tree", "commit" or "tag" */
    size_t size;
    const char *name; /* as it was asked for */
    Bytes bytes; /* once it is read, with a NUL after them. Of one that is too large, its start */
} GitObject;

typedef VEC(GitObject) GitObjects;

/* Those of the named objects that exist, in order. A name has no newline. */
bool objects_find(Arena *arena, const GitCall *call, const Strings *names, GitObjects *objects,
                  Error *error);

/* One git that stays to give objects. Set `git` and any `names`, and leave the rest zero. */
typedef struct {
    const GitCall *git;
    Strings names;
    size_t asked, given; /* how many of those */
    bool has_timed_out;
    pid_t pid; /* 0 until git is needed */
    int channel;
    Buf heard;
    size_t used; /* of that, by the last object */
    bool is_cut; /* the rest of what git says is of no use, so another is to be started */
} ObjectReader;

#define AUTO_OBJECTS CLEANUP(objects_close)

/* Gives the object of each name in turn, which lasts until the next call. One that is missing, or
 * that git fails on, has no type and no bytes. */
bool objects_next(ObjectReader *reader, size_t limit, GitObject *object);

/* The same for one name, from a reader that has no names left. */
GitObject objects_get(ObjectReader *reader, const char *name, size_t limit);

/* Whether it is a file, and was read to its end. */
bool objects_is_whole_blob(const GitObject *object);

/* Ends git, which is started again when it is needed. Do so before a fork that uses the reader. */
void objects_close(ObjectReader *reader);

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
