/* Where a workspace's pull requests go. */
#pragma once

#include "engine/policy/host.h"
#include "engine/workspace/layout.h"

/* OWNER/NAME, from a remote's URL in any of git's forms. NULL for a path, or any other shape. */
const char *forge_repo_of(Arena *arena, const char *upstream);

/* Where its web server is: for an SSH remote, on port 443. The name is NULL for a path. */
Host forge_host_of(Arena *arena, const char *upstream);

/* Appends NAME=VALUE for what an agent needs to open a pull request: GITHUB_API_URL,
 * GITHUB_BASE_REF and, where they apply, GH_REPO and GH_HOST. Nothing if `upstream` is NULL. */
void forge_describe(Arena *arena, const Workspace *workspace, Strings *environment);
