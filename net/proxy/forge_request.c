#include "net/proxy/forge_request.h"

#include "engine/base/pattern.h"
#include "engine/base/text.h"

#include <curl/curl.h>
#include <fnmatch.h>

enum { LONGEST_TARGET = 8192, LONGEST_PLAIN = 512, MOST_DECODINGS = 3 };

/* Until that changes nothing. */
static char *decoded(Arena *arena, Bytes text, bool *odd)
{
    char *plain = text_lower(arena, text);
    bool settled = false;
    for (int round = 0; !settled && round <= MOST_DECODINGS; round++) {
        int length = 0;
        char *next = mem_require(curl_easy_unescape(NULL, plain, 0, &length));
        settled = text_equal(next, plain);
        *odd |= strlen(next) != (size_t)length;
        plain = text_lower(arena, (Bytes){next, (size_t)length});
        curl_free(next);
    }
    *odd |= !settled;
    return plain;
}

ForgePath forge_request_path(Arena *arena, const char *target)
{
    const char *mark = strchrnul(target, '?');
    ForgePath path = {.odd = target[0] != '/' || strlen(target) > LONGEST_TARGET ||
                             strchr(target, '#')};
    path.query = decoded(arena, bytes_of(mark), &path.odd);
    char *text = decoded(arena, (Bytes){target, (size_t)(mark - target)}, &path.odd);
    for (char *rest, *part = strtok_r(text, "/\\", &rest); part;
         part = strtok_r(NULL, "/\\", &rest)) {
        part += strspn(part, " \t");
        size_t size = strcspn(part, "; \t\r\n?#");
        if (strspn(part, ".") >= size) {
            path.odd = true;
            continue;
        }
        size_t stem = 1 + strcspn(part + 1, ".");
        part[stem < size ? stem : size] = '\0';
        VEC_PUSH(arena, &path.parts, part);
    }
    return path;
}

static bool has_override(const Request *request, const char *query)
{
    static Pattern in_query = {"(^|[&;])[?[+ ]*+[_.]method"};
    size_t types = 0;
    VEC_EACH (header, &request->headers) {
        types += fnmatch("content?type", header->name, FNM_CASEFOLD) == 0;
        if (fnmatch("@(*override*|x?*method*|x?original?ur?|x?rewrite?ur?)", header->name,
                    FNM_CASEFOLD | FNM_EXTMATCH) == 0)
            return true;
    }
    return types > 1 || pattern_may_find(&in_query, bytes_of(query));
}

const char *forge_request_doubt(const Request *request, const ForgePath *path)
{
    if (path->odd)
        return "The path is spelled in a way that could mean more than one thing.";
    if (has_override(request, path->query))
        return "A request to a forge may not override its method or path.";
    return forge_request_reads(request) && request->body.size
               ? "A request that reads may not have a body."
               : NULL;
}

bool forge_request_is_plain(const char *target)
{
    return text_is_made_of(target, "abcdefghijklmnopqrstuvwxyz0123456789/._-") &&
           !strstr(target, "//") && strlen(target) <= LONGEST_PLAIN;
}

bool forge_request_reads(const Request *request)
{
    return text_is_among(request->method, "GET HEAD");
}

bool forge_request_pushes(const ForgePath *path)
{
    return strstr(path->query, "service=git-receive-pack") ||
           (path->parts.len &&
            text_equal(path->parts.items[path->parts.len - 1], "git-receive-pack"));
}

bool forge_request_could_be_form(const Request *request)
{
    const char *type = text_or_empty(headers_find(&request->headers, "Content-Type"));
    Bytes body = buf_bytes(&request->body);
    if (strncasecmp(type, "application/json", strlen("application/json")) == 0 &&
        !strchr(type, ','))
        return false;
    return strcasestr(type, "multipart") ||
           (memchr(body.data, '=', body.size) &&
            (memchr(body.data, '&', body.size) || memchr(body.data, ';', body.size)));
}
