#include "net/proxy/forges.h"

#include "engine/base/json.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "net/proxy/forge_writes.h"
#include "net/proxy/github.h"

#include <fnmatch.h>
#include <string.h>

enum { LONGEST_PATH = 1024 };

#define FORGE_WORD                                                                                 \
    "(?i:git|gitlab|glab|gitea|forgejo|codeberg|gogs|gitee|bitbucket|gerrit|github|gh|ghe|srht|"   \
    "sourcehut)"

// clang-format off
/* Parts in a row, anywhere in a path. */
static const char *const forge_paths[] = {
    /* GitHub Enterprise, Gitea, Forgejo, Gogs, Gitee */
    "api v[1-5] @(repos|repositories)",
    "repos * * @(pulls|merges|merge-upstream|git|contents|branches)",
    /* GitLab */
    "api v4 @(projects|groups|user|admin|application|mcp|ai)", "api graphql",
    /* Bitbucket Cloud and Server */
    "2 repositories", "rest * * @(projects|users) * repos",
    /* Azure DevOps, Gerrit, Hugging Face */
    "_apis !(packaging)", "changes * @(submit|revisions)", "a projects * branches",
    "api @(models|datasets|spaces) * * @(discussions|commit)",
    /* any of them, and their web pages */
    "@(pull|pulls|merge_requests|merge-requests|pullrequests|pull-requests) +([0-9])",
};
// clang-format on

static Pattern graphql_words = {
    "(?i)pullRequest|mergeRequest|mergeBranch|createCommitOnBranch|commitCreate|refId|refUpdates"};

/* What a forge's host may serve besides: models and packages. Each is from the path's start, since
 * a file that is written through the API can have any name. */
static Pattern other_services = {
    "^(?:/api)?(?:/inference|/openai)?(?:/v\\d)?/(?:chat|completions|messages|responses|embeddings|"
    "chat/completions|messages/count_tokens|generate)$|"
    "^/(?:api/packages|api/v4/(?:projects/[^/]+/|groups/[^/]+/-/)?packages|v2|-/npm/v1/security)/"};

/* Below the first come names of files, branches and packages, which may be any word. */
static const char free_names[] = " repository src raw browse items packages wikis labels ";
static const char secret_parts[] =
    " variables hooks webhooks triggers secure_files variablegroups ";

bool forges_is_named(const char *host, const char *variable, const char *token)
{
    static Pattern in_host = {"(^|[.-])" FORGE_WORD "($|[.-])"};
    static Pattern in_variable = {"(^|_)" FORGE_WORD "($|_)"};
    return pattern_may_find(&in_host, bytes_of(host)) ||
           pattern_may_find(&in_variable, bytes_of(variable)) ||
           fnmatch("@(glpat-|gh[opsu]_|github_pat_|BBDC-)*", token, FNM_EXTMATCH) == 0;
}

/* In an odd path, anything between the parts may be taken out by a dot segment. */
static bool has_parts(const ForgePath *path, const Strings *wanted)
{
    const Strings *parts = &path->parts;
    for (size_t start = 0; start < (path->odd ? 1 : parts->len); start++) {
        size_t found = 0;
        for (size_t at = start; at < parts->len && found < wanted->len; at++)
            if (fnmatch(wanted->items[found], parts->items[at], FNM_EXTMATCH) == 0)
                found++;
            else if (!path->odd)
                break;
        if (found == wanted->len)
            return true;
    }
    return false;
}

static bool has_forge_path(Arena *arena, const ForgePath *path)
{
    for (size_t i = 0; i < ARRAY_LEN(forge_paths); i++) {
        Strings wanted = text_words(arena, forge_paths[i], " ");
        if (has_parts(path, &wanted))
            return true;
    }
    return false;
}

/* Written anew, JSON has no escape in a name. A body that cannot be read could hold anything. */
static bool has_forge_graphql(const Request *request, const ForgePath *path)
{
    if (forge_request_reads(request) || !strings_contain(&path->parts, "graphql"))
        return false;
    AUTO_JSON json_t *json =
        json_loadb(buf_text(&request->body), request->body.size, JSON_REJECT_DUPLICATES, NULL);
    AUTO_FREE char *text = json ? json_compact(json) : NULL;
    return !text || pattern_may_find(&graphql_words, bytes_of(text)) ||
           strstr(path->query, "query");
}

/* A forge may be installed in one folder of its host. */
static const char *past_folder(const char *path)
{
    const char *second = strchrnul(path + 1, '/');
    return !text_starts(path, "/api/") && text_starts(second, "/api/") ? second : path;
}

/* Of an API that is laid out as GitHub's; or NULL. */
static const char *github_prefix(Arena *arena, const char *path)
{
    const char *api = past_folder(path);
    if (fnmatch("/api/v[135]/*", api, 0) == 0)
        return arena_copy(arena, path, (size_t)(api - path) + strlen("/api/v1"));
    if (text_equal(api, "/api/graphql"))
        return arena_printf(arena, "%.*s/api/v3", (int)(api - path), path);
    return text_starts(path, "/repos/") || text_equal(path, "/graphql") ? "" : NULL;
}

static const char *read_refusal(Arena *arena, const ForgePath *path)
{
    const Strings *parts = &path->parts;
    for (size_t at = 0; at < parts->len && !text_is_among(parts->items[at], free_names); at++)
        if (at + 2 >= parts->len && text_is_among(parts->items[at], secret_parts) &&
            has_forge_path(arena, path))
            return FORGE_SECRETS;
    return NULL;
}

static const char *post_refusal(Arena *arena, const ForgeScope *scope, const Request *request)
{
    const char *target = text_lower(arena, bytes_of(request->target));
    if (!forge_request_is_plain(text_replace(arena, bytes_of(target), bytes_of("%2f"), "-").data))
        return FORGE_ONLY;
    if (text_ends(target, "/git-upload-pack") &&
        text_equal(headers_find(&request->headers, "Content-Type"),
                   "application/x-git-upload-pack-request"))
        return NULL;
    Bytes body = buf_bytes(&request->body);
    const char *refusal =
        !text_starts(past_folder(target), "/api/") && forge_writes_is_download(target, body)
            ? NULL
            : forge_writes_other(scope, past_folder(target), body);
    return !refusal && forge_request_could_be_form(request) ? FORGE_JSON : refusal;
}

const char *forges_refusal(ForgesHost host, const ForgeScope *scope, const Request *request)
{
    AUTO_ARENA Arena arena = {0};
    ForgePath path = forge_request_path(&arena, request->target);
    if (forge_request_pushes(&path))
        return FORGE_NO_PUSH;
    if (host == FORGES_NO_TOKEN || (host == FORGES_UNKNOWN && !has_forge_path(&arena, &path) &&
                                    !has_forge_graphql(request, &path)))
        return NULL;
    const char *doubt = forge_request_doubt(request, &path);
    const char *raw = text_lower(&arena, (Bytes){request->target, strcspn(request->target, "?")});
    if (doubt || (!text_equal(request->method, "DELETE") && strlen(raw) <= LONGEST_PATH &&
                  pattern_finds(&other_services, bytes_of(past_folder(raw)))))
        return doubt;
    const char *prefix = github_prefix(&arena, raw);
    if (prefix)
        return github_refusal(&(ForgeScope){prefix, scope->repo, scope->branch}, request);
    if (forge_request_reads(request))
        return read_refusal(&arena, &path);
    return text_equal(request->method, "POST") ? post_refusal(&arena, scope, request) : FORGE_ONLY;
}
