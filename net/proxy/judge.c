#include "net/proxy/judge.h"

#include "engine/base/text.h"
#include "engine/egress/addresses.h"
#include "net/proxy/forges.h"
#include "net/proxy/github.h"

#include <errno.h>
#include <semaphore.h>
#include <strings.h>
#include <unistd.h>

enum { SEARCHES_AT_ONCE = 4 };

/* A model is sent its whole conversation each time, so trying again cannot help. */
#define WAY_OUT                                                                                    \
    " If this is a conversation with a model, go back to before that text or start a new one. A "  \
    "person can name a file of test keys as not_secret under [egress]."

static sem_t searches;

void judge_open(void)
{
    sem_init(&searches, 0, SEARCHES_AT_ONCE);
}

Leak judge_search(const Proxy *proxy, Arena *arena, Bytes bytes)
{
    (void)TEMP_FAILURE_RETRY(sem_wait(&searches));
    Arena unpacked = {0};
    Leak leak = vault_search(proxy->vault, &unpacked, bytes);
    leak.what = arena_strdup(arena, leak.what);
    leak.under = arena_strdup(arena, leak.under);
    arena_free(&unpacked);
    sem_post(&searches);
    return leak;
}

static bool scan(const Proxy *proxy, Request *request, const char *part, Bytes bytes)
{
    Leak leak = bytes.size ? judge_search(proxy, &request->arena, bytes) : (Leak){0};
    if (!leak.rule)
        return true;
    const char *under = leak.under ? arena_printf(&request->arena, " (under %s)", leak.under) : "";
    bool may_recur = text_equal(part, "body") && !text_equal(leak.rule, "unscannable");
    return request_refuse(request, leak.rule, "Found in its %s%s: %s. Nothing was sent.%s", part,
                          under, leak.what, may_recur ? WAY_OUT : "");
}

static bool scan_headers(const Proxy *proxy, Request *request, const char *part,
                         const Headers *headers)
{
    AUTO_BUF Buf lines = {0};
    VEC_EACH (header, headers)
        buf_printf(&lines, "%s: %s\n", header->name, header->value);
    return scan(proxy, request, part, buf_bytes(&lines));
}

/* The host is scanned as it was spelled, and as it would be looked up. */
static bool scan_address(const Proxy *proxy, Request *request)
{
    const char *lines =
        arena_printf(&request->arena, "%s\n%s\n%s\n%s", request->method, request->target,
                     request->site.host.name, text_or_empty(request->spellings));
    return scan(proxy, request, "address", bytes_of(lines));
}

HttpRefusal judge_host(const Proxy *proxy, Host host)
{
    if (text_equal(host.name, AGENT_SERVICES_HOST))
        return (HttpRefusal){
            403, "host_not_allowed",
            "The clone's origin takes only git's own fetches and pushes, and serves no Git LFS."};
    HostVerdict verdict = hosts_judge(&proxy->hosts, host);
    if (verdict.access == HOST_ALLOWED)
        return (HttpRefusal){0};
    return (HttpRefusal){403, verdict.access == HOST_DENIED ? "host_denied" : "host_not_allowed",
                         verdict.reason};
}

static bool check_host(const Proxy *proxy, Request *request)
{
    request->refusal = judge_host(proxy, request->site.host);
    if (hosts_judge(&proxy->hosts, request->site.host).registry &&
        !hosts_registry_takes(request->method, request->target))
        return request_refuse(request, "host_not_allowed",
                              "A ready list lets the agent only read this registry; to let it "
                              "publish, name the host under [egress] allow.");
    return !request->refusal.status;
}

bool judge_head(const Proxy *proxy, const Arrival *arrival, Request *request)
{
    return request_aim(request, arrival) && scan_address(proxy, request) &&
           check_host(proxy, request) && request_check_form(request) &&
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
    VEC_EACH (held, &proxy->tokens) {
        if (!hosts_token_goes(held->token, host))
            continue;
        if (is_origin || forges_is_named(host.name, held->token->variable, held->value))
            return FORGES_KNOWN;
        kind = FORGES_UNKNOWN;
    }
    return kind;
}

static bool check_forge(const Proxy *proxy, Request *request)
{
    HostVerdict verdict = hosts_judge(&proxy->hosts, request->site.host);
    ForgeRequest asked = {request->method, request->target, .body = buf_bytes(&request->body),
                          headers_find(&request->headers, "Content-Type")};
    VEC_EACH (header, &request->headers)
        VEC_PUSH(&request->arena, &asked.header_names, header->name);
    ForgeScope scope = {verdict.api_prefix, proxy->forge_repo, proxy->branch};
    const char *reason = verdict.github
                             ? github_refusal(&scope, &asked)
                             : forges_refusal(host_kind(proxy, request->site.host), &scope, &asked);
    return !reason || request_refuse(request, "forge_refused", "%s", reason);
}

bool judge_whole(const Proxy *proxy, Request *request)
{
    return check_coding(request) && scan(proxy, request, "body", buf_bytes(&request->body)) &&
           scan_headers(proxy, request, "trailers", &request->trailers) &&
           check_forge(proxy, request);
}
