#include "engine/workspace/forge.h"

#include "engine/base/pattern.h"
#include "engine/base/text.h"

/* After SCHEME://HOST/ or scp's HOST: come exactly two names, and perhaps .git and a slash. */
const char *forge_repo_of(Arena *arena, const char *upstream)
{
    static Pattern repo = {
        "^(?!file:)[^:/]*:(?://[^/]*)?+/?([\\w.-]+/(?!\\.git/?$)[\\w.-]+?)(?:\\.git)?/?$"};
    return pattern_group(arena, &repo, bytes_of(upstream));
}

Host forge_host_of(Arena *arena, const char *upstream)
{
    static Pattern in_url = {"^[^:/]*://(?:[^/]*@)?+([^/]+)"}; /* SCHEME://[USER@]HOST */
    static Pattern as_scp = {"^(?:[^:/]*@)?+([^:/]+):(?!//)"}; /* [USER@]HOST:PATH */
    const char *text = pattern_group(arena, &in_url, bytes_of(upstream));
    bool is_web = text && text_starts(upstream, "http");
    text = text ? text : pattern_group(arena, &as_scp, bytes_of(upstream));
    Host host = {0};
    if (text && host_read(arena, text, &host) && (!is_web || !host.port))
        host.port = text_starts(upstream, "http:") ? HTTP_PORT : HTTPS_PORT;
    return host;
}

/* The policy's API on the upstream's host, else GitHub's own for GitHub, else its first. */
static const char *api_of(Arena *arena, const Policy *policy, const char *upstream)
{
    VEC_EACH (api, &policy->github_apis)
        if (strcasestr(upstream, text_until(arena, *api, ":/")))
            return *api;
    bool elsewhere = policy->github_apis.len && !strcasestr(upstream, "github.com");
    return elsewhere ? policy->github_apis.items[0] : "api.github.com";
}

void forge_describe(Arena *arena, const Workspace *workspace, Strings *environment)
{
    if (!workspace->upstream)
        return;
    const char *repo = forge_repo_of(arena, workspace->upstream);
    const char *api = api_of(arena, workspace->policy, workspace->upstream);
    if (repo)
        strings_printf(arena, environment, "GH_REPO=%s", repo);
    if (text_ends(api, "/api/v3"))
        strings_printf(arena, environment, "GH_HOST=%.*s", (int)strcspn(api, "/"), api);
    strings_printf(arena, environment, "GITHUB_API_URL=https://%s", api);
    strings_printf(arena, environment, "GITHUB_BASE_REF=%s", workspace->default_branch);
}
