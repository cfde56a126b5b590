/* The sets of changes that git can list. Each function fills an empty set, in git's order. */
#pragma once

#include "engine/change/changes.h"

/* From `ref`, or HEAD for NULL, to the index of the working directory's repository. In a merge,
 * what is being merged is the second parent. */
bool changes_of_index(Changes *changes, const char *ref, Error *error);

/* From one commit or tree to another, by the set's `git`, with renames. */
bool changes_of_commits(Changes *changes, const char *root, const char *before, const char *after,
                        Error *error);

/* From `ref` to the working tree that holds `path`, whose top becomes the folder of the set's
 * `git`. Gives the commit that `ref` names, or NULL. */
const char *changes_of_working_tree(Changes *changes, const char *path, const char *ref,
                                    Error *error);

/* Gives each side that lies in git its size, and brings it into memory if that is within `limit`.
 * `needs_old`, unless it is NULL, is asked of each change once its new side is there. */
bool changes_fetch(Arena *arena, const GitCall *git, Change *list, size_t count, size_t limit,
                   bool (*needs_old)(const Change *change), Error *error);
