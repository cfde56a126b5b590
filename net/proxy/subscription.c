#include "net/proxy/subscription.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/egress/sign_in.h"
#include "net/proxy/judge.h"
#include "net/proxy/outbound.h"
#include "net/proxy/tokens.h"

#include <fnmatch.h>
#include <sys/file.h>
#include <unistd.h>

enum { PATIENCE_S = 30, LARGEST_ANSWER = 256 * 1024, BAD_GATEWAY = 502 };

static bool is_lent(const Proxy *proxy, const KnownAgent *agent)
{
    return !proxy->is_granted && known_agent_is_allowed(agent, &proxy->policy);
}

static Tokens token_of(Request *request, const KnownAgent *agent, const char *field,
                       const char *value)
{
    Arena *arena = &request->arena;
    HostToken token = {field, .value = value, sign_in_placeholder(arena, agent, field)};
    Tokens one = {0};
    VEC_PUSH(arena, &token.hosts, (Host){request->host.name, HTTPS_PORT});
    VEC_PUSH(arena, &one, token);
    tokens_prepare(arena, &one);
    return one;
}

/* A subscription also opens its maker's chats, cloud tasks and connectors, and makes API keys. */
static bool is_for_model(const KnownAgent *agent, Request *request)
{
    const char *path = text_until(&request->arena, request->target, "?");
    Strings uses = text_words(&request->arena, agent->sign_in.uses, " ");
    for (size_t at = 0;
         at + 1 < uses.len && !strpbrk(path, "%;\\") && !strstr(path, "/.") && !strstr(path, "//");
         at += 2)
        if (text_equal(request->method, uses.items[at]) &&
            fnmatch(uses.items[at + 1], path, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

bool subscription_put_in(const Proxy *proxy, Request *request)
{
    for (const KnownAgent *agent = known_agents; agent < known_agents + KNOWN_AGENTS; agent++) {
        AUTO_SIGN_IN SignIn sign_in = {0};
        if (!text_is_among(request->host.name, agent->sign_in.hosts) || !is_lent(proxy, agent) ||
            !sign_in_read(&request->arena, agent, &proxy->policy, &sign_in))
            continue;
        Tokens access = token_of(request, agent, agent->sign_in.access, sign_in.access);
        VEC_EACH (header, &request->headers)
            if (!is_for_model(agent, request) &&
                !text_equal(header->value, tokens_named_in_header(&access, request, header->value)))
                return request_refuse(
                    request, "token_misuse",
                    "Your subscription is lent only to ask the model and read the account.");
        return tokens_put_in(proxy, &access, request);
    }
    return true;
}

const KnownAgent *subscription_renewed_by(const Proxy *proxy, Request *request)
{
    if (request->refusal.status || !text_equal(request->method, "POST"))
        return NULL;
    Arena *arena = &request->arena;
    const char *url = arena_printf(arena, "%s%s", request_site(request), request->target);
    for (const KnownAgent *agent = known_agents; agent < known_agents + KNOWN_AGENTS; agent++)
        if (text_equal(url, agent->sign_in.renewal) && is_lent(proxy, agent) &&
            strstr(buf_text(&request->body),
                   sign_in_placeholder(arena, agent, agent->sign_in.refresh)))
            return agent;
    return NULL;
}

/* The new tokens become the user's own, so the agent says only which client it is. Google's client
 * has a secret that comes with the program. */
static bool write_request(const Proxy *proxy, Request *request, const HostToken *refresh)
{
    static Pattern id_field = {"client_id(?:=|\": ?\")([\\w.-]{1,100})"};
    static Pattern secret_field = {"client_secret=(GOCSPX-[\\w-]{28})"};
    Arena *arena = &request->arena;
    const char *id = pattern_group(arena, &id_field, buf_bytes(&request->body));
    const char *secret = pattern_group(arena, &secret_field, buf_bytes(&request->body));
    if (!id || judge_search(proxy, arena, bytes_of(id)).rule)
        return request_refuse(request, "token_misuse",
                              "A renewal must name the agent's client_id.");
    bool is_json = *buf_text(&request->body) == '{';
    const char *program = headers_find(&request->headers, "User-Agent");
    request->headers = (Headers){0};
    VEC_PUSH(arena, &request->headers, (Header){"User-Agent", text_or_empty(program)});
    VEC_PUSH(arena, &request->headers,
             (Header){"Content-Type",
                      is_json ? "application/json" : "application/x-www-form-urlencoded"});
    buf_resize(&request->body, 0);
    if (is_json)
        buf_printf(
            &request->body,
            "{\"grant_type\":\"refresh_token\",\"refresh_token\":\"%s\",\"client_id\":\"%s\"}",
            refresh->in_json, id);
    else
        buf_printf(&request->body, "grant_type=refresh_token&refresh_token=%s&client_id=%s%s%s",
                   refresh->in_url, id, secret ? "&client_secret=" : "", text_or_empty(secret));
    return true;
}

/* It goes on if the agent hangs up, since the answer may hold the only token that still works. */
static json_t *ask(Request *request)
{
    Bounds bounds = {PATIENCE_S, PATIENCE_S, LARGEST_ANSWER};
    return json_load_bounded(outbound_fetch(bounds, request), 0, NULL);
}

static json_t *fail(Request *request, const KnownAgent *agent, const char *cause)
{
    if (!request->refusal.status)
        request->refusal = (HttpRefusal){
            request->status / 100 == 4 ? request->status : BAD_GATEWAY, NULL,
            arena_printf(&request->arena,
                         "The sign-in was not renewed: %s. Sign in to %s outside the cage.", cause,
                         agent->command)};
    return NULL;
}

json_t *subscription_renew(const Proxy *proxy, const KnownAgent *agent, Request *request)
{
    Arena *arena = &request->arena;
    /* A refresh token may work only once, and other cages use it too. */
    AUTO_CLOSE int lock = folder_lock(known_agent_folder(arena, agent, &proxy->policy), LOCK_EX);
    (void)lock;
    AUTO_SIGN_IN SignIn sign_in = {0};
    if (!sign_in_read(arena, agent, &proxy->policy, &sign_in) || !sign_in.refresh)
        return fail(request, agent, "you are signed out");
    if (access(path_folder(arena, sign_in.path), W_OK) != 0)
        return fail(request, agent, "its file cannot be written");
    Tokens refresh = token_of(request, agent, agent->sign_in.refresh, sign_in.refresh);
    AUTO_JSON json_t *answer = write_request(proxy, request, refresh.items) ? ask(request) : NULL;
    if (!json_text_at(answer, "access_token"))
        return fail(request, agent, arena_printf(arena, "the server said %d", request->status));
    AUTO_ERROR Error error = {0};
    json_t *shown = sign_in_renew(&sign_in, answer, &error);
    return shown ? shown : fail(request, agent, error.message);
}
