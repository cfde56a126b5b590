/* The few things that an agent may POST to GitHub's API. Private to github.c. Each function returns
 * as github_refusal does. */
#pragma once

#include "net/proxy/github.h"

/* `path` is under the API's prefix, in lower case. */
const char *github_post_refusal(const GithubScope *scope, const char *path, Bytes body);
const char *github_graphql_refusal(const GithubScope *scope, Bytes body);

#define GITHUB_ONLY                                                                                \
    "An agent may only read, open a pull request from its own branch, and comment. Merging, "      \
    "approving and every other change are for a person."
#define GITHUB_SECRETS "An agent may not read secrets, variables, hooks, keys or gists."
