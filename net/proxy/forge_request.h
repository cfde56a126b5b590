/* A request to a forge. A write must be spelled in the one plain way. A read may be spelled in
 * many, so it is taken as the most forgiving server would take it. All is pure, here and in the
 * judges of forges, and safe in any number of threads. */
#pragma once

#include "net/proxy/request.h"

#define FORGE_ONLY                                                                                 \
    "An agent may only read, open a pull request from its own branch, and comment. Merging, "      \
    "approving and every other change are for a person."
#define FORGE_SECRETS "An agent may not read secrets, variables, hooks, keys or gists."
#define FORGE_NO_PUSH "This host is for reading. Push with git, to origin."
#define FORGE_JSON "Send this body with Content-Type: application/json."

typedef struct {
    const char *api_prefix; /* where an API like GitHub's is; NULL on a host that has none */
    const char *repo;       /* OWNER/NAME, from forge_repo_of; NULL if that is not known */
    const char *branch;
} ForgeScope;

/* Decoded, and in lower case. */
typedef struct {
    Strings parts; /* each without a format's suffix or a parameter */
    const char *query;
    bool odd; /* it has a dot segment or a NUL, or could be read in two ways otherwise */
} ForgePath;

ForgePath forge_request_path(Arena *arena, const char *target);

/* Why a server could take it for another request; or NULL. */
const char *forge_request_doubt(const Request *request, const ForgePath *path);

/* Whether a target in lower case has no query, escape or doubled slash. */
bool forge_request_is_plain(const char *target);

bool forge_request_reads(const Request *request);
bool forge_request_pushes(const ForgePath *path);

/* A forge may read JSON under any type, and that body as a form as well. */
bool forge_request_could_be_form(const Request *request);
