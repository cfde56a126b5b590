/* What an agent may ask of GitHub: read, open a pull request from its branch, and comment. It is an
 * allow-list, so what it cannot read is refused. Pure, and safe in any number of threads. */
#pragma once

#include "engine/base/vec.h"

typedef struct {
    const char *api_prefix; /* HostVerdict's: NULL on a host that has no API */
    const char *repo;       /* OWNER/NAME, from forge_repo_of; NULL if that is not known */
    const char *branch;
} GithubScope;

/* As it will be sent on. */
typedef struct {
    const char *method;
    const char *target;       /* the raw path and query, from the first slash */
    Strings header_names;     /* in any letter case */
    Bytes body;               /* out of its chunks, but with any Content-Encoding still on */
    const char *content_type; /* that header's value, or NULL */
} GithubRequest;

/* NULL if the request may go. Otherwise one sentence that says why not, for forge_refused. */
const char *github_refusal(const GithubScope *scope, const GithubRequest *request);
