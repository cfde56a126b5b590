/* Walks and removes a tree that hostile code has made: no link is followed, and neither its depth
 * nor its modes can keep anything hidden or in place. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* Returns whether the folder is gone. */
bool subtree_erase(const char *folder);

/* The same for the folder `name` in `parent`, which the caller has open as `top`. */
void subtree_erase_at(int top, int parent, const char *name);

/* Calls `visit` for everything under the folder, with its path from there. Returns false if `visit`
 * does, if the tree is too deep to walk, or if a part of it that is there cannot be listed. */
typedef bool SubtreeVisit(const char *name, const struct stat *info, void *context);
bool subtree_walk(const char *folder, SubtreeVisit *visit, void *context);
