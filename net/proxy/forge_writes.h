/* The few things that an agent may POST to a forge's API. Each function returns as github_refusal
 * does, and takes a plain path in lower case. */
#pragma once

#include "net/proxy/forge_request.h"

/* `path` is under the API's prefix. */
const char *forge_writes_github(const ForgeScope *scope, const char *path, Bytes body);
const char *forge_writes_graphql(const ForgeScope *scope, Bytes body);

/* For GitLab and Bitbucket Cloud. A slash in a project's name may stand as %2f. */
const char *forge_writes_other(const ForgeScope *scope, const char *path, Bytes body);

/* Whether a POST only asks Git LFS where its files can be had. */
bool forge_writes_is_download(const char *path, Bytes body);
