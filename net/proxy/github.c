#include "net/proxy/github.h"

#include "engine/base/text.h"
#include "net/proxy/forge_writes.h"

#include <fnmatch.h>
#include <string.h>

/* Below these come names of files, branches and labels, which may be any word. */
static const char free_names[] = " contents readme git branches commits compare labels releases "
                                 "tarball zipball statuses raw media ";
static const char secret_parts[] = " secrets organization-secrets secret-scanning variables "
                                   "organization-variables hooks hook keys gists authorizations ";

/* Drops the prefix from the parts, if they begin with it. */
static bool drop_prefix(Arena *arena, Strings *parts, const char *prefix)
{
    Strings wanted = forge_request_path(arena, prefix).parts;
    if (wanted.len > parts->len)
        return false;
    for (size_t i = 0; i < wanted.len; i++)
        if (!text_equal(wanted.items[i], parts->items[i]))
            return false;
    if (wanted.len)
        *parts = (Strings){parts->items + wanted.len, parts->len - wanted.len};
    return true;
}

static const char *api_read_refusal(const Strings *parts)
{
    /* The first parts name the owner of what follows. */
    const char *first = parts->len ? parts->items[0] : "";
    bool has_owner =
        text_is_among(first, "repositories orgs organizations users enterprises search");
    size_t start = text_equal(first, "repos") ? 3 : has_owner ? 2 : 0;
    if (start < parts->len && text_is_among(parts->items[start], free_names))
        return NULL;
    for (size_t i = start; i < parts->len; i++)
        if (text_is_among(parts->items[i], secret_parts))
            return FORGE_SECRETS;
    return NULL;
}

static const char *read_refusal(Arena *arena, const ForgeScope *scope, Strings parts,
                                const char *query)
{
    const char *last = parts.len ? parts.items[parts.len - 1] : "";
    if (!scope->api_prefix)
        return NULL;
    if (text_equal(last, "graphql") && strstr(query, "query"))
        return "Send GraphQL by POST.";
    bool api = drop_prefix(arena, &parts, scope->api_prefix);
    return drop_prefix(arena, &parts, "/api/v3") || api ? api_read_refusal(&parts) : NULL;
}

static const char *post_refusal(Arena *arena, const ForgeScope *scope, const Request *request)
{
    const char *path = text_lower(arena, bytes_of(request->target)), *prefix = scope->api_prefix;
    if (!forge_request_is_plain(path))
        return prefix ? FORGE_ONLY : FORGE_NO_PUSH;
    /* An Enterprise server has REST at /api/v3, and GraphQL at /api/graphql. */
    int above = prefix ? (int)(strlen(prefix) - (text_ends(prefix, "/v3") ? strlen("/v3") : 0)) : 0;
    const char *refusal;
    if (prefix && text_equal(path, arena_printf(arena, "%.*s/graphql", above, prefix)))
        refusal = forge_writes_graphql(scope, buf_bytes(&request->body));
    else if (prefix && text_starts(path, arena_printf(arena, "%s/", prefix)))
        refusal = forge_writes_github(scope, path + strlen(prefix), buf_bytes(&request->body));
    else if (fnmatch("/*/*/info/lfs/objects/batch", path, FNM_PATHNAME) == 0)
        refusal = forge_writes_is_download(path, buf_bytes(&request->body)) ? NULL : FORGE_NO_PUSH;
    else
        return fnmatch("/*/*/git-upload-pack", path, FNM_PATHNAME) == 0 ? NULL : FORGE_NO_PUSH;
    return !refusal && forge_request_could_be_form(request) ? FORGE_JSON : refusal;
}

const char *github_refusal(const ForgeScope *scope, const Request *request)
{
    AUTO_ARENA Arena arena = {0};
    ForgePath path = forge_request_path(&arena, request->target);
    const char *doubt = forge_request_doubt(request, &path);
    if (doubt)
        return doubt;
    if (text_equal(request->method, "POST"))
        return post_refusal(&arena, scope, request);
    if (!forge_request_reads(request))
        return scope->api_prefix ? FORGE_ONLY : FORGE_NO_PUSH;
    return forge_request_pushes(&path) ? FORGE_NO_PUSH
                                       : read_refusal(&arena, scope, path.parts, path.query);
}
