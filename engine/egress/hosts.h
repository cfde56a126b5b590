/* What the policy's [egress] section means for a host. Hosts come from host_read, and the proxy
 * connects to that normal name and no other spelling. Any number of threads may ask at once. */
#pragma once

#include "engine/egress/registries.h"
#include "engine/policy/grant.h"
#include "engine/policy/policy.h"

typedef struct {
    const char *variable;            /* which need not be set */
    HostVec hosts;                   /* exact, each with its port */
    const char *value, *placeholder; /* for the proxy to fill in */
    const char *in_url, *in_json;    /* the value, escaped */
    Strings forms, url_forms;        /* in which a server may echo the value */
} HostToken;

typedef VEC(HostToken) Tokens;

typedef struct {
    Host host;
    const char *prefix; /* "", or such as "/api/v3" */
} GithubApi;

typedef struct {
    Tokens tokens; /* one for each variable */
    Registries registries;
    HostVec named, listed; /* by the policy itself, and by a ready list */
    HostVec denied;
    VEC(GithubApi) apis;
    GrantList granted; /* if there are any, they count in the place of what the policy allows */
    const char
        *added; /* a file of more named hosts, which counts as it is at each request; or NULL */
} Hosts;

/* Call it once, outside the cage and before any thread starts: for an ecosystem's list it runs the
 * user's own tool. The policy must outlive the result, which lies in the arena. */
bool hosts_open(Arena *arena, const Policy *policy, Hosts *hosts, Error *error);

/* The same for a run that has these grants. Of the policy, only what it denies counts. */
Hosts hosts_of_grants(Arena *arena, const Policy *policy, const GrantList *grants);

typedef enum { HOST_UNLISTED, HOST_DENIED, HOST_ALLOWED } HostAccess;

typedef struct {
    HostAccess access;
    const char *reason;     /* unless allowed: one static sentence, with the way out */
    bool exact;             /* named with no wildcard, and so may be a private address */
    bool registry;          /* requests must pass hosts_registry_takes */
    bool only_reads;        /* by its grant */
    bool github;            /* requests must pass github_refusal */
    const char *api_prefix; /* where GitHub's API is on this host; NULL if it has none */
} HostVerdict;

/* Here and below, `host.port` is not 0. */
HostVerdict hosts_judge(const Hosts *hosts, Host host);

/* The lines of such a file. One that cannot be read has none. */
Strings hosts_read_added(Arena *arena, const char *path);

/* Whether one of these, each a HOST[:PORT], is this very host. */
bool hosts_are_naming(const Strings *hosts, Host host);

/* Whether the token's real value may be sent to this host. */
bool hosts_token_goes(const HostToken *token, Host host);

/* Whether a request only reads a registry. `target` is the raw path and query. */
bool hosts_registry_takes(const char *method, const char *target);
