#include "net/proxy/request.h"

#include "engine/base/line.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"

#include <ctype.h>

static Pattern method = {"^(?!CONNECT$|TRACE$)[A-Z-]+$"}, path = {"^/[^\\x00-\\x20\\x7f#]*$"};

/* As a pattern, it would take longer than the search for secrets. */
static bool is_well_formed(const Header *header)
{
    for (const char *at = header->value; *at; at++)
        if (iscntrl((unsigned char)*at) && *at != '\t')
            return false;
    return text_is_made_of(header->name, NAME_LETTERS "!#$%&'*+.^`|~-");
}

bool header_is_among(const char *name, const char *list)
{
    size_t size = strlen(name);
    for (const char *word = list; *word; word += *word == ' ') {
        const char *end = strchrnul(word, ' ');
        if ((size_t)(end - word) == size && strncasecmp(word, name, size) == 0)
            return true;
        word = end;
    }
    return false;
}

bool header_is_local(const char *name)
{
    return header_is_among(name, "connection content-length expect host http2-settings keep-alive "
                                 "proxy-authorization proxy-connection te trailer "
                                 "transfer-encoding upgrade");
}

const char *headers_find(const Headers *headers, const char *name)
{
    VEC_EACH (header, headers)
        if (strcasecmp(header->name, name) == 0)
            return header->value;
    return NULL;
}

bool request_refuse(Request *request, const char *rule, const char *format, ...)
{
    if (request->refusal.status)
        return false;
    va_list args;
    va_start(args, format);
    request->refusal = (HttpRefusal){403, rule, arena_vprintf(&request->arena, format, args)};
    va_end(args);
    return false;
}

/* Leaves the path and the query of an absolute URL as the target, and gives its HOST[:PORT]. */
static const char *split_url(Request *request, bool *secure)
{
    *secure = strncasecmp(request->target, "https://", strlen("https://")) == 0;
    if (!*secure && strncasecmp(request->target, "http://", strlen("http://")) != 0)
        return NULL;
    const char *host = strchr(request->target, '/') + 2;
    size_t size = strcspn(host, "/?");
    request->target =
        arena_printf(&request->arena, "%s%s", host[size] == '/' ? "" : "/", host + size);
    return arena_copy(&request->arena, host, size);
}

/* The first to name a host or a port decides it. */
static bool agree(Request *request, const char *text)
{
    Host named, *host = &request->host;
    if (!text)
        return true;
    request->spellings =
        arena_printf(&request->arena, "%s\n%s", text, text_or_empty(request->spellings));
    if (!host_read(&request->arena, text, &named))
        return request_refuse(request, "unscannable", "Its host is not a name or an address.");
    host->name = host->name ? host->name : named.name;
    host->port = host->port ? host->port : named.port;
    return (text_equal(named.name, host->name) && (!named.port || named.port == host->port)) ||
           request_refuse(request, "host_not_allowed",
                          "Its Host header, URL, tunnel and TLS name must all name the same host.");
}

bool request_aim(Request *request, const Arrival *arrival)
{
    Host *host = &request->host;
    bool https, by_url = arrival->to_proxy && !arrival->tunnel;
    const char *in_url = split_url(request, &https);
    request->secure = arrival->secure || (by_url && https);
    host->port = arrival->to_proxy ? 0 : arrival->address.port;
    if (by_url && !in_url)
        return request_refuse(request, "unscannable",
                              "A request to the proxy needs a whole http or https URL.");
    if (!agree(request, arrival->tunnel) || !agree(request, arrival->server_name) ||
        !agree(request, in_url))
        return false;
    host->port = host->port ? host->port : (request->secure ? HTTPS_PORT : HTTP_PORT);
    if (!agree(request, headers_find(&request->headers, "Host")))
        return false;
    host->name = host->name ? host->name : arrival->address.name;
    return true;
}

const char *request_site(Request *request)
{
    Host host = request->host;
    host.port = host.port == (request->secure ? HTTPS_PORT : HTTP_PORT) ? 0 : host.port;
    return arena_printf(&request->arena, "http%s://%s", request->secure ? "s" : "",
                        host_spell(&request->arena, host));
}

static const char *form_fault(const Request *request, bool is_searched)
{
    const Headers *headers = &request->headers;
    const char *transfer = headers_find(headers, "Transfer-Encoding");
    const char *coding = headers_find(headers, "Content-Encoding");
    const char *upgrade = headers_find(headers, "Upgrade");
    if (!pattern_finds(&method, bytes_of(request->method)))
        return "The proxy does not pass this method on.";
    if (!pattern_finds(&path, bytes_of(request->target)))
        return "Its path must start with a slash, and hold no blank, control character or #.";
    VEC_EACH (header, headers) {
        if (!is_well_formed(header))
            return "A header holds a character that HTTP does not allow there.";
        if (header_is_among(header->name,
                            "host content-length transfer-encoding content-encoding") &&
            headers_find(headers, header->name) != header->value)
            return "It names its host, its length or its coding twice.";
    }
    if (transfer &&
        (strcasecmp(transfer, "chunked") != 0 || headers_find(headers, "Content-Length")))
        return "A body must have a Content-Length or be chunked, and not both.";
    if (is_searched && coding && !header_is_among(coding, "gzip x-gzip deflate identity"))
        return "Its Content-Encoding cannot be scanned; send it plain, or with gzip or deflate.";
    /* An offer of HTTP/2 is dropped, and the client goes on with HTTP/1.1. */
    if (upgrade && !text_equal(upgrade, "h2c"))
        return "A WebSocket or another upgrade cannot be scanned; use plain HTTP requests.";
    return NULL;
}

bool request_check_form(Request *request, bool is_searched)
{
    const char *fault = form_fault(request, is_searched);
    return !fault || request_refuse(request, "unscannable", "%s", fault);
}
