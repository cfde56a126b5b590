/* A set of changed files, wherever it comes from: the index, the working tree or a pushed branch.
 * Their Python is judged together, so that code may move between them. */
#pragma once

#include "engine/check/check.h"
#include "engine/check/new_findings.h"
#include "engine/git/objects.h"

#define AUTO_CHANGES CLEANUP(changes_free)

typedef struct {
    const char *path;     /* from the top of the repository */
    Bytes bytes;          /* as it will be; none for a link */
    const char *fault;    /* why it cannot be judged, or NULL */
    const char *left_out; /* why it need not be, as a sentence; or NULL */
} ChangedPython;

/* Set `new_findings.policy` and `root`, and leave the rest zero. The new_findings's arena owns it
 * all. */
typedef struct {
    NewFindings new_findings;
    const char *root;
    const char *commit;       /* for changes_since */
    VEC(ChangedPython) files; /* added or edited, in git's order */
} Changes;

/* Adds git's `list`. What a file has on the old side of `other`, a second list with the same new
 * side, is not new either; and if `other` does not have the file, none of it is. It may be NULL. */
bool changes_add_from_git(Changes *changes, const GitCall *call, const TreeChanges *list,
                          const TreeChanges *other, Error *error);

/* What to check, with the findings that are not new. */
CheckRequest changes_request(Changes *changes, const ChangedPython *file, const char *origin);

/* Whether it is known without another scan that the file brings nothing in. */
bool changes_is_clear(Changes *changes, const ChangedPython *file);

/* Compares the index of the working directory's repository with HEAD, and in a merge with what is
 * being merged. Free the result either way. */
bool changes_staged(const Policy *policy, Changes *changes, Error *error);

/* Compares the working tree that holds `path` with `ref`. Its caller chooses and reads the files to
 * judge, so `files` stays empty. Free the result either way. */
bool changes_since(const char *path, const char *ref, const Policy *policy, Changes *changes,
                   Error *error);

/* Drops the findings that the file, read as `bytes`, had at that commit. */
bool changes_keep_new(Changes *changes, const char *path, Bytes bytes, Receipt *receipt,
                      Error *error);

void changes_free(Changes *changes);
