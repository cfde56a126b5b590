#include "net/proxy/report.h"

#include "engine/egress/channel.h"
#include "net/proxy/judge.h"

#include <stdatomic.h>

enum { LONGEST_TARGET = 500 };

#define MASKED "(masked)"

static atomic_uint lost;

static void report(const char *act, const char *target, const HttpRefusal *refusal)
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

/* The host is judged by its spellings too: in lower case, a secret would no longer be known. */
void report_request(const Proxy *proxy, Request *request)
{
    const char *site = request->host.name ? request_site(request) : "";
    bool masks_site = holds_secret(proxy, site) || holds_secret(proxy, request->spellings);
    report("request",
           arena_printf(&request->arena, "%s %s%s",
                        holds_secret(proxy, request->method) ? MASKED : request->method,
                        masks_site ? MASKED : site,
                        holds_secret(proxy, request->target) ? "/" MASKED : request->target),
           &request->refusal);
}

void report_connection(const Proxy *proxy, const char *target, const HttpRefusal *refusal)
{
    report("connect", holds_secret(proxy, target) ? MASKED : target, refusal);
}
