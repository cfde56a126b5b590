#include "engine/workspace/forge.h"

#include "engine/base/text.h"

#include <string.h>

#define NAME "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

const char *forge_repo_of(Arena *arena, const char *upstream)
{
    const char *path = upstream + strcspn(upstream, ":/");
    if (*path != ':' || text_starts(upstream, "file:"))
        return NULL;
    path = text_starts(path, "://") ? path + 3 + strcspn(path + 3, "/") : path + 1;
    path += *path == '/';
    size_t owner = strspn(path, NAME);
    if (!owner || path[owner] != '/')
        return NULL;
    size_t size = owner + 1 + strspn(path + owner + 1, NAME);
    if (path[size] && !text_equal(path + size, "/"))
        return NULL;
    char *repo = arena_copy(arena, path, size);
    if (text_ends(repo, ".git"))
        repo[size - strlen(".git")] = '\0';
    return repo[owner + 1] ? repo : NULL;
}

Host forge_host_of(Arena *arena, const char *upstream)
{
    const char *start = upstream + strcspn(upstream, ":/");
    if (*start != ':')
        return (Host){0};
    bool is_url = text_starts(start, "://"), is_web = is_url && text_starts(upstream, "http");
    start = is_url ? start + strlen("://") : upstream;
    const char *text = arena_copy(arena, start, strcspn(start, is_url ? "/" : ":"));
    Host host;
    if (!host_read(arena, strchr(text, '@') ? strrchr(text, '@') + 1 : text, &host))
        return (Host){0};
    if (!is_web || !host.port)
        host.port = text_starts(upstream, "http:") ? HTTP_PORT : HTTPS_PORT;
    return host;
}

/* The policy's API on the upstream's host, else GitHub's own for GitHub, else the policy's first.
 */
static const char *api_of(Arena *arena, const Policy *policy, const char *upstream)
{
    VEC_EACH (api, &policy->github_apis)
        if (strcasestr(upstream, arena_copy(arena, *api, strcspn(*api, ":/"))))
            return *api;
    bool elsewhere = policy->github_apis.len && !strcasestr(upstream, "github.com");
    return elsewhere ? policy->github_apis.items[0] : "api.github.com";
}

void forge_describe(Arena *arena, const Policy *policy, const Workspace *workspace,
                    Strings *environment)
{
    if (!workspace->upstream)
        return;
    const char *repo = forge_repo_of(arena, workspace->upstream);
    const char *api = api_of(arena, policy, workspace->upstream);
    if (repo)
        VEC_PUSH(arena, environment, arena_printf(arena, "GH_REPO=%s", repo));
    if (text_ends(api, "/api/v3"))
        VEC_PUSH(arena, environment,
                 arena_printf(arena, "GH_HOST=%.*s", (int)strcspn(api, "/"), api));
    VEC_PUSH(arena, environment, arena_printf(arena, "GITHUB_API_URL=https://%s", api));
    VEC_PUSH(arena, environment,
             arena_printf(arena, "GITHUB_BASE_REF=%s", workspace->default_branch));
}
