/* A receipt's modules, compared with what git is about to commit. */
#pragma once

#include "engine/git/git.h"
#include "engine/receipt/receipt.h"

/* As modules_changed with `partly`, for the project whose top is the folder `root` of the index.
 * What git cannot tell counts as changed. */
const char *git_modules_changed(Arena *arena, const Receipt *receipt, const GitCall *git,
                                const char *root);
