/* A write must be spelled in the one plain way. A read may be spelled in many, so it is judged as
 * the most forgiving server would take it. */
#include "net/proxy/github.h"

#include "engine/base/text.h"
#include "net/proxy/github_writes.h"

#include <curl/curl.h>
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_TARGET = 8192, LONGEST_POST_PATH = 512, MOST_DECODINGS = 3 };

static const char odd_spelling[] =
    "The path is spelled in a way that could mean more than one thing.";
static const char overridden[] = "A request to GitHub may not override its method or path.";
static const char no_push[] = "This host of GitHub's is for reading. Push with git, to origin.";

/* How many parts of a path name the owner of what follows. */
static const struct {
    const char *first;
    size_t parts;
} owners[] = {{"repos", 3}, {"repositories", 2}, {"orgs", 2},  {"organizations", 2},
              {"users", 2}, {"enterprises", 2},  {"search", 2}};

/* Below these come names of files, branches and labels, which may be any word. */
static const char free_names[] = " contents readme git branches commits compare labels releases "
                                 "tarball zipball statuses ";
static const char secret_parts[] = " secrets organization-secrets secret-scanning variables "
                                   "organization-variables hooks hook keys gists authorizations ";

/* In lower case, decoded until that changes nothing. NULL if it hides a NUL or never settles. */
static char *decoded(Arena *arena, const char *text, size_t size)
{
    char *plain = text_lower(arena, (Bytes){text, size});
    for (int round = 0; round <= MOST_DECODINGS; round++) {
        int length = 0;
        char *next = mem_require(curl_easy_unescape(NULL, plain, 0, &length));
        bool settled = text_equal(next, plain), whole = strlen(next) == (size_t)length;
        plain = text_lower(arena, (Bytes){next, (size_t)length});
        curl_free(next);
        if (settled || !whole)
            return whole ? plain : NULL;
    }
    return NULL;
}

/* The parts, each without a format's suffix or a parameter. False for a dot segment. */
static bool split(Arena *arena, char *path, Strings *parts)
{
    for (char *rest, *part = strtok_r(path, "/\\", &rest); part;
         part = strtok_r(NULL, "/\\", &rest)) {
        part += strspn(part, " \t");
        size_t size = strcspn(part, "; \t\r\n?#");
        if (strspn(part, ".") >= size)
            return false;
        size_t stem = 1 + strcspn(part + 1, ".");
        part[stem < size ? stem : size] = '\0';
        VEC_PUSH(arena, parts, part);
    }
    return true;
}

/* Drops the prefix from the parts, if they begin with it. */
static bool drop_prefix(Arena *arena, Strings *parts, const char *prefix)
{
    Strings wanted = {0};
    if (!split(arena, arena_strdup(arena, prefix), &wanted) || wanted.len > parts->len)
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
    size_t start = 0;
    for (size_t i = 0; parts->len && i < ARRAY_LEN(owners); i++)
        if (text_equal(parts->items[0], owners[i].first))
            start = owners[i].parts;
    if (start < parts->len && text_is_among(parts->items[start], free_names))
        return NULL;
    for (size_t i = start; i < parts->len; i++)
        if (text_is_among(parts->items[i], secret_parts))
            return GITHUB_SECRETS;
    return NULL;
}

static const char *read_refusal(Arena *arena, const GithubScope *scope, Strings parts,
                                const char *query)
{
    const char *last = parts.len ? parts.items[parts.len - 1] : "";
    if (strstr(query, "service=git-receive-pack") || text_equal(last, "git-receive-pack"))
        return no_push;
    if (!scope->api_prefix)
        return NULL;
    if (text_equal(last, "graphql") && strstr(query, "query"))
        return "Send GraphQL by POST.";
    bool api = drop_prefix(arena, &parts, scope->api_prefix);
    return drop_prefix(arena, &parts, "/api/v3") || api ? api_read_refusal(&parts) : NULL;
}

/* GitHub reads JSON under any type, but a server may read that body as a form as well. */
static bool could_be_a_form(const GithubRequest *request)
{
    const char *type = text_or_empty(request->content_type);
    Bytes body = request->body;
    if (strncasecmp(type, "application/json", strlen("application/json")) == 0 &&
        !strchr(type, ','))
        return false;
    return strcasestr(type, "multipart") ||
           (body.size && memchr(body.data, '=', body.size) &&
            (memchr(body.data, '&', body.size) || memchr(body.data, ';', body.size)));
}

/* An Enterprise server has REST at /api/v3, and GraphQL at /api/graphql. */
static bool is_graphql(Arena *arena, const char *prefix, const char *path)
{
    int size = (int)strlen(prefix) - (text_ends(prefix, "/v3") ? (int)strlen("/v3") : 0);
    return text_equal(path, arena_printf(arena, "%.*s/graphql", size, prefix));
}

static const char *post_refusal(Arena *arena, const GithubScope *scope,
                                const GithubRequest *request)
{
    const char *path = text_lower(arena, bytes_of(request->target));
    const char *prefix = scope->api_prefix;
    if (path[strspn(path, "abcdefghijklmnopqrstuvwxyz0123456789/._-")] || strstr(path, "//") ||
        strlen(path) > LONGEST_POST_PATH)
        return prefix ? GITHUB_ONLY : no_push;
    bool graphql = prefix && is_graphql(arena, prefix, path);
    if (!graphql && !(prefix && text_starts(path, arena_printf(arena, "%s/", prefix))))
        return fnmatch("/*/*/git-upload-pack", path, FNM_PATHNAME) == 0 ? NULL : no_push;
    const char *refusal = graphql
                              ? github_graphql_refusal(scope, request->body)
                              : github_post_refusal(scope, path + strlen(prefix), request->body);
    if (!refusal && could_be_a_form(request))
        return "Send this body with Content-Type: application/json.";
    return refusal;
}

static bool has_override(const GithubRequest *request, const char *query)
{
    size_t types = 0;
    VEC_EACH (name, &request->header_names) {
        types += fnmatch("content?type", *name, FNM_CASEFOLD) == 0;
        if (fnmatch("@(*override*|x?*method*|x?original?ur?|x?rewrite?ur?)", *name,
                    FNM_CASEFOLD | FNM_EXTMATCH) == 0)
            return true;
    }
    for (const char *name = query; *name; name += strcspn(name, "&;")) {
        name += strspn(name, "?&;[+ ");
        if (text_starts(name, "_method") || text_starts(name, ".method"))
            return true;
    }
    return types > 1;
}

const char *github_refusal(const GithubScope *scope, const GithubRequest *request)
{
    AUTO_ARENA Arena arena = {0};
    const char *target = request->target, *mark = strchrnul(target, '?');
    if (target[0] != '/' || strlen(target) > LONGEST_TARGET || strchr(target, '#'))
        return odd_spelling;
    char *path = decoded(&arena, target, (size_t)(mark - target));
    const char *query = decoded(&arena, mark, strlen(mark));
    Strings parts = {0};
    if (!path || !query || !split(&arena, path, &parts))
        return odd_spelling;
    if (has_override(request, query))
        return overridden;
    if (text_equal(request->method, "POST"))
        return post_refusal(&arena, scope, request);
    if (!text_equal(request->method, "GET") && !text_equal(request->method, "HEAD"))
        return scope->api_prefix ? GITHUB_ONLY : no_push;
    return request->body.size ? "A request that reads may not have a body."
                              : read_refusal(&arena, scope, parts, query);
}
