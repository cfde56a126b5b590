#include "net/proxy/notify.h"

#include "engine/base/digest.h"
#include "engine/base/text.h"
#include "engine/egress/channel.h"
#include "engine/policy/secrets/secrets.h"
#include "net/proxy/judge.h"
#include "net/proxy/tokens.h"

#include <stdatomic.h>
#include <sys/param.h>
#include <unistd.h>

enum { LONGEST_TARGET = 500, START_OF_BYTES = 1024 };

#define MASKED "(masked)"

static atomic_uint lost;

static void notify(const char *act, const char *target, const HttpRefusal *refusal)
{
    AUTO_FREE char *start = mem_printf("%.*s", LONGEST_TARGET, target);
    AgentEvent event = {true, refusal->rule, act, start, refusal->reason};
    if (!channel_send_event(CHANNEL_OF_NET, &event)) {
        lost++;
        return;
    }
    unsigned count = atomic_exchange(&lost, 0);
    AUTO_FREE char *more = mem_printf("%u more", count);
    event =
        (AgentEvent){true, NULL, "request", more, "They came faster than they could be recorded."};
    if (count && !channel_send_event(CHANNEL_OF_NET, &event))
        lost += count;
}

static bool holds_secret(const Proxy *proxy, const char *text)
{
    AUTO_ARENA Arena arena = {0};
    return text && judge_search(proxy, &arena, bytes_of(text)).rule;
}

static void add_body(Buf *out, Bytes body)
{
    size_t size = MIN(body.size, CHANNEL_LONGEST_WHOLE);
    if (text_valid_size(body) < body.size) {
        AUTO_ARENA Arena arena = {0};
        buf_printf(out, "\n(%zu bytes that are not all text, SHA-256 %s)\n", body.size,
                   digest_sha256(&arena, body));
        buf_add_text(out, text_valid(&arena, (Bytes){body.data, MIN(size, START_OF_BYTES)}));
    } else if (size) {
        buf_printf(out, "\n%.*s", (int)size, body.data);
        if (size < body.size)
            buf_printf(out, "\n(and %zu more bytes)", body.size - size);
    }
}

/* It has passed the search. A credential that the search does not know is told by its header. */
static const char *whole_of(const Proxy *proxy, Request *request)
{
    AUTO_BUF Buf text = {0};
    VEC_EACH (header, &request->headers) {
        const char *value = tokens_named_in_header(&proxy->hosts.tokens, request, header->value);
        bool is_key =
            secrets_is_name(header->name) || header_is_among(header->name, "authorization cookie");
        if (!header_is_local(header->name))
            buf_printf(&text, "%s: %s\n", header->name,
                       is_key && text_equal(value, header->value) ? MASKED : value);
    }
    add_body(&text, tokens_named(&proxy->hosts.tokens, request, buf_bytes(&request->body)));
    return arena_strdup(&request->arena, buf_text(&text));
}

/* The host is judged by its spellings too: in lower case, a secret would no longer be known. */
void notify_request(const Proxy *proxy, Request *request)
{
    Arena *arena = &request->arena;
    const HttpRefusal *refusal = &request->refusal;
    const char *site = request->host.name ? request_site(request) : "", *method = request->method;
    const char *target = request->shown ? request->shown : request->target;
    bool masks_site =
        refusal->rule && (holds_secret(proxy, site) || holds_secret(proxy, request->spellings));
    if (refusal->rule) {
        method = holds_secret(proxy, method) ? MASKED : method;
        target = holds_secret(proxy, target) ? "/" MASKED : target;
    }
    const char *url = arena_printf(arena, "%s%s", masks_site ? MASKED : site, target);
    if (!proxy->is_granted) {
        notify("request", arena_printf(arena, "%s %s", method, url), refusal);
        return;
    }
    RequestReport told = {{method, url, .status = request->status, request->received,
                           request->body.size, request->writes && request->was_sent,
                           refusal->reason ? refusal->reason : request->cut_off},
                          refusal->rule,
                          *site && !masks_site ? host_spell(arena, request->host) : ""};
    if (text_equal(refusal->rule, "read_only"))
        told.listed.whole = whole_of(proxy, request);
    /* Its listener must not take a record with a gap for a whole one. */
    if (!channel_send_request(CHANNEL_OF_NET, &told))
        _exit(1);
}

void notify_lookup(const Proxy *proxy, const char *name)
{
    AUTO_ARENA Arena arena = {0};
    Host host;
    if (!host_read(&arena, name, &host) || !grant_for_host(&proxy->hosts.granted, host))
        notify("lookup", holds_secret(proxy, name) ? MASKED : name,
               &(HttpRefusal){.rule = "host_not_allowed"});
}

void notify_dropped(Request *request)
{
    const char *reason = arena_printf(&request->arena,
                                      "A real run would carry $%s along a redirect to this host. "
                                      "The request went on without it.",
                                      request->dropped);
    notify("redirect", host_spell(&request->arena, request->host),
           &(HttpRefusal){.rule = "token_dropped", .reason = reason});
}

void notify_connection(const Proxy *proxy, const char *target, const HttpRefusal *refusal)
{
    notify("connect", holds_secret(proxy, target) ? MASKED : target, refusal);
}
