#include "net/proxy/judge.h"

#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"
#include "engine/egress/vault/decode.h"
#include "net/proxy/forges.h"
#include "net/proxy/github.h"
#include "net/proxy/tokens.h"

#include <errno.h>
#include <strings.h>
#include <unistd.h>

/* A model is sent its whole conversation each time, so trying again cannot help. */
#define WAY_OUT                                                                                    \
    " If this is a conversation with a model, go back to before that text or start a new one. A "  \
    "person can name a file of test keys as not_secret under [egress]."

Leak judge_search(const Proxy *proxy, Arena *arena, Bytes bytes)
{
    if (proxy->is_for_real)
        return (Leak){0};
    (void)TEMP_FAILURE_RETRY(sem_wait(proxy->searches));
    Arena unpacked = {0};
    Leak leak = vault_search(proxy->vault, &unpacked, bytes);
    leak.what = arena_strdup(arena, leak.what);
    leak.under = arena_strdup(arena, leak.under);
    arena_free(&unpacked);
    sem_post(proxy->searches);
    return leak;
}

static bool is_clean(const Proxy *proxy, Request *request, const char *part, Bytes bytes)
{
    Leak leak = bytes.size ? judge_search(proxy, &request->arena, bytes) : (Leak){0};
    if (!leak.rule)
        return true;
    const char *under = leak.under ? arena_printf(&request->arena, " (under %s)", leak.under) : "";
    bool may_recur =
        !proxy->is_granted && text_equal(part, "body") && !text_equal(leak.rule, "unscannable");
    return request_refuse(request, leak.rule, "Found in its %s%s: %s. Nothing was sent.%s", part,
                          under, leak.what, may_recur ? WAY_OUT : "");
}

static Bytes as_searched(const Proxy *proxy, Request *request, Bytes bytes)
{
    return proxy->is_granted ? tokens_named(&proxy->hosts.tokens, request, bytes) : bytes;
}

static bool scan(const Proxy *proxy, Request *request, const char *part, Bytes bytes)
{
    return is_clean(proxy, request, part, as_searched(proxy, request, bytes));
}

/* A client repeats its headers, and the vault never changes, so the last clean ones are kept. */
static bool scan_headers(const Proxy *proxy, Request *request, const char *part,
                         const Headers *headers)
{
    static _Thread_local char clean[2048];
    AUTO_BUF Buf lines = {0};
    VEC_EACH (header, headers)
        buf_printf(&lines, "%s: %s\n", header->name,
                   proxy->is_granted
                       ? tokens_named_in_header(&proxy->hosts.tokens, request, header->value)
                       : header->value);
    Bytes text = as_searched(proxy, request, buf_bytes(&lines));
    if (!text.size || text_equal(text.data, clean))
        return true;
    if (!is_clean(proxy, request, part, text))
        return false;
    if (text.size < sizeof clean)
        memcpy(clean, text.data, text.size + 1);
    return true;
}

HttpRefusal judge_host(Host host, HostVerdict verdict)
{
    if (text_equal(host.name, AGENT_SERVICES_HOST))
        return (HttpRefusal){
            403, "host_not_allowed",
            "The clone's origin takes only git's own fetches and pushes, and serves no Git LFS."};
    if (verdict.access == HOST_ALLOWED)
        return (HttpRefusal){0};
    return (HttpRefusal){403, verdict.access == HOST_DENIED ? "host_denied" : "host_not_allowed",
                         verdict.reason};
}

bool judge_head(const Proxy *proxy, const Arrival *arrival, Request *request)
{
    if (!request_aim(request, arrival))
        return false;
    if (proxy->is_granted) {
        tokens_drop_after_redirect(&proxy->hosts.tokens, request);
        request->shown =
            tokens_named(&proxy->hosts.tokens, request, bytes_of(request->target)).data;
    }
    /* The host is scanned as it was spelled, and as it would be looked up. */
    const char *lines =
        arena_printf(&request->arena, "%s %s %s %s", request->method, request->target,
                     request->host.name, text_or_empty(request->spellings));
    if (!scan(proxy, request, "address", bytes_of(lines)))
        return false;
    request->verdict = hosts_judge(&proxy->hosts, request->host);
    request->refusal = judge_host(request->host, request->verdict);
    if (request->verdict.registry && !hosts_registry_takes(request->method, request->target))
        return request_refuse(request, "host_not_allowed",
                              "A ready list lets the agent only read this registry; to let it "
                              "publish, name the host under [egress] allow.");
    return !request->refusal.status && request_check_form(request, !proxy->is_for_real) &&
           scan_headers(proxy, request, "headers", &request->headers);
}

/* The search knows a packed stream by its first bytes. Bare deflate has no such mark, though some
 * servers unpack it. */
static bool check_coding(Request *request)
{
    const char *coding = headers_find(&request->headers, "Content-Encoding");
    const unsigned char *start = (const unsigned char *)buf_text(&request->body);
    if (!coding || !request->body.size || strcasecmp(coding, "identity") == 0)
        return true;
    bool marked = strcasecmp(coding, "deflate") == 0
                      ? (start[0] & 0x8f) == 8 && (start[0] << 8 | start[1]) % 31 == 0
                      : start[0] == 0x1f && start[1] == 0x8b;
    return marked || request_refuse(request, "unscannable",
                                    "Its body is not in the Content-Encoding that it names.");
}

static ForgesHost host_kind(const Proxy *proxy, Host host)
{
    bool is_origin =
        text_equal(host.name, proxy->forge_host.name) && host.port == proxy->forge_host.port;
    ForgesHost kind = FORGES_NO_TOKEN;
    VEC_EACH (held, &proxy->hosts.tokens) {
        if (!hosts_token_goes(held, host))
            continue;
        if (is_origin || forges_is_named(host.name, held->variable, held->value))
            return FORGES_KNOWN;
        kind = FORGES_UNKNOWN;
    }
    return kind;
}

/* git asks for objects by POST, and first with an empty one whether it may. */
static bool is_fetch(const Request *request)
{
    enum { START = 4096 };
    static Pattern path = {"^(?:/(?!\\.\\.?/)(?:[\\w.~+@-]|%20)+)*/git-upload-pack$"};
    static Pattern asks = {"^(?:0000$|[0-9a-f]{4}(?:want |command=(?:ls-refs|fetch|bundle-uri)))"};
    AUTO_BUF Buf unpacked = {0};
    Bytes body = buf_bytes(&request->body);
    if (headers_find(&request->headers, "Content-Encoding")) {
        decode_packed(body, PACKED_GZIP, START, &unpacked);
        body = buf_bytes(&unpacked);
    }
    return text_equal(request->method, "POST") && pattern_finds(&path, bytes_of(request->target)) &&
           text_equal(headers_find(&request->headers, "Content-Type"),
                      "application/x-git-upload-pack-request") &&
           pattern_finds(&asks, body);
}

/* Some servers let a header or the query say that a GET is something else. */
static bool only_reads(const Request *request)
{
    static Pattern other_method = {"(?i)[?&;](?:_|%5f)method="};
    VEC_EACH (header, &request->headers)
        if (header_is_among(header->name, "x-http-method-override x-http-method x-method-override"))
            return false;
    return is_fetch(request) ||
           (text_is_among(request->method, "GET HEAD") && !request->body.size &&
            !pattern_may_find(&other_method, bytes_of(request->target)));
}

bool judge_whole(const Proxy *proxy, Request *request)
{
    if (proxy->is_for_real)
        return true;
    if (!check_coding(request) || !scan(proxy, request, "body", buf_bytes(&request->body)) ||
        !scan_headers(proxy, request, "trailers", &request->trailers))
        return false;
    if (proxy->is_granted)
        return !(request->writes = !only_reads(request)) || !request->verdict.only_reads ||
               request_refuse(request, "read_only",
                              "It was not sent: this host is granted only for GET, HEAD and git's "
                              "fetch.");
    ForgeScope scope = {request->verdict.api_prefix, proxy->forge_repo, proxy->branch};
    const char *reason = request->verdict.github
                             ? github_refusal(&scope, request)
                             : forges_refusal(host_kind(proxy, request->host), &scope, request);
    return !reason || request_refuse(request, "forge_refused", "%s", reason);
}
