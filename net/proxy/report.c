#include "net/proxy/report.h"

#include "engine/egress/wire.h"
#include "net/proxy/judge.h"

#include <stdatomic.h>
#include <sys/time.h>

enum { PATIENCE_S = 2, LONGEST_TARGET = 500 };

#define MASKED "(masked)"

static atomic_uint lost;

void report_open(void)
{
    struct timeval patience = {PATIENCE_S};
    setsockopt(WIRE_CHANNEL, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
}

static bool send_event(const char *rule, const char *act, const char *target, const char *reason)
{
    const char *words[REFUSAL_WORDS] = {[REFUSAL_RULE] = rule,
                                        [REFUSAL_ACT] = act,
                                        [REFUSAL_TARGET] = target,
                                        [REFUSAL_REASON] = reason};
    return wire_send(WIRE_CHANNEL, words, REFUSAL_WORDS, -1, 0);
}

static void report(const char *act, const char *target, const HttpRefusal *refusal)
{
    AUTO_FREE char *start = mem_printf("%.*s", LONGEST_TARGET, target);
    if (!send_event(refusal->rule, act, start, refusal->reason)) {
        lost++;
        return;
    }
    unsigned count = atomic_exchange(&lost, 0);
    AUTO_FREE char *more = mem_printf("%u more", count);
    if (count &&
        !send_event(NULL, "request", more, "They came faster than they could be recorded."))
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
    const char *site = request->site.host.name ? site_url(&request->arena, &request->site) : "";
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
