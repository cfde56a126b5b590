#include "net/proxy/request.h"

#include "engine/base/text.h"

#include <string.h>

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define TOKEN_LETTERS CAPITALS "abcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~"

bool header_is_among(const char *name, const char *list)
{
    AUTO_ARENA Arena arena = {0};
    return text_is_among(text_lower(&arena, bytes_of(name)), list);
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
    Host named, *host = &request->site.host;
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
    Site *site = &request->site;
    bool https, by_url = arrival->to_proxy && !arrival->tunnel;
    const char *in_url = split_url(request, &https);
    site->secure = arrival->secure || (by_url && https);
    site->host.port = arrival->to_proxy ? 0 : arrival->address.port;
    if (by_url && !in_url)
        return request_refuse(request, "unscannable",
                              "A request to the proxy needs a whole http or https URL.");
    if (!agree(request, arrival->tunnel) || !agree(request, arrival->server_name) ||
        !agree(request, in_url))
        return false;
    site->host.port = site->host.port ? site->host.port : site_usual_port(site);
    if (!agree(request, headers_find(&request->headers, "Host")))
        return false;
    site->host.name = site->host.name ? site->host.name : arrival->address.name;
    return true;
}

static bool has_control(const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if ((*at < ' ' && *at != '\t') || *at == 0x7f)
            return true;
    return false;
}

static const char *header_fault(const Headers *headers, const Header *header)
{
    if (!text_is_made_of(header->name, TOKEN_LETTERS) || has_control(header->value))
        return "A header holds a character that HTTP does not allow there.";
    if (header_is_among(header->name, "host content-length transfer-encoding content-encoding") &&
        headers_find(headers, header->name) != header->value)
        return "It names its host, its length or its coding twice.";
    return NULL;
}

static const char *form_fault(const Request *request)
{
    const Headers *headers = &request->headers;
    const char *transfer = headers_find(headers, "Transfer-Encoding");
    const char *coding = headers_find(headers, "Content-Encoding");
    const char *upgrade = headers_find(headers, "Upgrade");
    if (!text_is_made_of(request->method, CAPITALS "-") || text_equal(request->method, "CONNECT") ||
        text_equal(request->method, "TRACE"))
        return "The proxy does not pass this method on.";
    if (*request->target != '/' || has_control(request->target) || strpbrk(request->target, " \t#"))
        return "Its path must start with a slash, and hold no blank, control character or #.";
    VEC_EACH (header, headers)
        if (header_fault(headers, header))
            return header_fault(headers, header);
    if (transfer &&
        (strcasecmp(transfer, "chunked") != 0 || headers_find(headers, "Content-Length")))
        return "A body must have a Content-Length or be chunked, and not both.";
    if (coding && !header_is_among(coding, "gzip x-gzip deflate identity"))
        return "Its Content-Encoding cannot be scanned; send it plain, or with gzip or deflate.";
    /* An offer of HTTP/2 is dropped, and the client goes on with HTTP/1.1. */
    if (upgrade && !text_equal(upgrade, "h2c"))
        return "A WebSocket or another upgrade cannot be scanned; use plain HTTP requests.";
    return NULL;
}

bool request_check_form(Request *request)
{
    const char *fault = form_fault(request);
    return !fault || request_refuse(request, "unscannable", "%s", fault);
}
