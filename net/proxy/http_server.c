#include "net/proxy/http_server.h"

#include "engine/base/file.h"
#include "engine/base/json.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "net/proxy/judge.h"
#include "net/proxy/notify.h"
#include "net/proxy/outbound.h"
#include "net/proxy/subscription.h"
#include "net/proxy/tokens.h"

#include <errno.h>
#include <microhttpd.h>
#include <stdatomic.h>
#include <sys/un.h>
#include <zstd.h>

enum {
    MB = 1024 * 1024,
    PIECE = 16 * 1024, /* one TLS record */
    BODY_LIMIT_MB = 32,
    ALL_BODIES_LIMIT_MB = 128,
    HEAD_MEMORY = 32 * 1024, /* the library maps a larger block apart, and touches all of it */
};

typedef struct {
    const Proxy *proxy;
    const Arrival *arrival;
    Stream *agent;
    Arena *arena;
    int parser; /* a socket, at whose other end the library reads requests */
    Outbound *outbound;
    Request request;
    Reply reply;
    ZSTD_DCtx *zstd; /* if the request's body is packed with that */
    bool is_mid_frame;
    Served served;
} Server;

static atomic_size_t all_bodies;

static void drop_body(Request *request)
{
    all_bodies -= request->counted;
    request->counted = 0;
    buf_free(&request->body);
}

static void end_request(Server *server)
{
    Request *request = &server->request;
    if (server->proxy->is_granted && (request->was_sent || request->refusal.status))
        notify_request(server->proxy, request);
    ZSTD_freeDCtx(server->zstd);
    server->zstd = NULL;
    server->is_mid_frame = false;
    drop_body(&server->request);
    arena_free(&server->request.arena);
    server->request = (Request){0};
    server->reply = (Reply){0};
}

/* This is the only place where the library shows the target as it was sent. */
static void *on_target(void *context, const char *target, struct MHD_Connection *connection)
{
    (void)connection;
    Server *server = context;
    end_request(server);
    server->request.target = arena_strdup(&server->request.arena, text_or_empty(target));
    server->served.malformed = true;
    return NULL;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode code)
{
    (void)connection, (void)state, (void)code;
    Server *server = context;
    char dropped[PIECE];
    if (server->reply.has_started)
        (void)recv(server->parser, dropped, sizeof dropped, 0);
    end_request(server);
}

static enum MHD_Result on_field(void *context, enum MHD_ValueKind kind, const char *name,
                                const char *value)
{
    Request *request = context;
    VEC_PUSH(&request->arena, kind == MHD_HEADER_KIND ? &request->headers : &request->trailers,
             (Header){arena_strdup(&request->arena, name),
                      arena_strdup(&request->arena, text_or_empty(value))});
    return MHD_YES;
}

/* As text or, for a client that asks for it, as JSON. */
static void refuse(Server *server)
{
    Request *request = &server->request;
    const HttpRefusal *refusal = &request->refusal;
    if (refusal->rule && !server->proxy->is_granted)
        notify_request(server->proxy, request);
    const char *words =
        refusal->rule ? arena_printf(&request->arena, "CageCheck refused this request (%s). %s",
                                     refusal->rule, refusal->reason)
                      : arena_printf(&request->arena, "CageCheck's proxy: %s", refusal->reason);
    const char *accepted = headers_find(&request->headers, "Accept");
    /* GitHub's clients show `message`, and those of registries and models `error`. */
    AUTO_JSON json_t *fields =
        json_pack("{ss ss ss?}", "message", words, "error", words, "rule", refusal->rule);
    AUTO_FREE char *json =
        fields && strstr(text_or_empty(accepted), "json") ? json_compact(fields) : NULL;
    Header rows[3] = {{"Content-Type", json ? "application/json" : "text/plain; charset=utf-8"}};
    Headers headers = {rows, 1};
    if (refusal->rule)
        rows[headers.len++] = (Header){"X-CageCheck-Rule", refusal->rule};
    if (refusal->status == MHD_HTTP_SERVICE_UNAVAILABLE)
        rows[headers.len++] = (Header){"Retry-After", "1"};
    reply_with(&server->reply, refusal->status, &headers,
               arena_printf(&request->arena, "%s\n", json ? json : words));
}

static void refuse_size(Request *request)
{
    request_refuse(request, "unscannable",
                   "Its body is over %d MB, the most that the proxy holds to scan.", BODY_LIMIT_MB);
}

/* The search does not know zstd. So such a body is unpacked as it comes, and sent on plain. */
static void take_coding(Server *server)
{
    enum { LARGEST_WINDOW_BITS = 23 }; /* as HTTP has it */
    Headers *headers = &server->request.headers;
    size_t kept = 0;
    VEC_EACH (header, headers)
        if (!server->zstd && header_is_among(header->name, "content-encoding") &&
            header_is_among(header->value, "zstd"))
            server->zstd = mem_require(ZSTD_createDCtx());
        else
            headers->items[kept++] = *header;
    headers->len = kept;
    if (server->zstd)
        ZSTD_DCtx_setParameter(server->zstd, ZSTD_d_windowLogMax, LARGEST_WINDOW_BITS);
}

/* Codex tries one before each conversation, and on this status alone goes on at once without. */
static void decline_websocket(Request *request)
{
    if (request->verdict.access == HOST_ALLOWED && text_ends(request->target, "/responses") &&
        text_equal(request->refusal.rule, "unscannable") &&
        text_equal(headers_find(&request->headers, "Upgrade"), "websocket"))
        request->refusal = (HttpRefusal){MHD_HTTP_UPGRADE_REQUIRED, NULL, request->refusal.reason};
}

/* An answer that comes before the body ends the connection. So only a request that has one is
 * refused this early, which spares its upload. */
static enum MHD_Result take_head(Server *server, struct MHD_Connection *connection,
                                 const char *method, const char *version)
{
    static Pattern last = {"(?i)(?:^|[ ,])close(?:$|[ ,])"};
    Request *request = &server->request;
    const Arrival *arrival = server->arrival;
    server->served = (Served){.spoke_http = true};
    if (text_equal(method, "CONNECT") && arrival->to_proxy && !arrival->tunnel &&
        !arrival->secure) {
        server->served.tunnel = arena_strdup(server->arena, request->target);
        return MHD_NO;
    }
    request->method = arena_strdup(&request->arena, method);
    MHD_get_connection_values(connection, MHD_HEADER_KIND, on_field, request);
    bool is_old = text_equal(version, MHD_HTTP_VERSION_1_0);
    const char *wish = text_or_empty(headers_find(&request->headers, "Connection"));
    server->reply = (Reply){server->agent, text_equal(method, "HEAD"), is_old,
                            is_old || pattern_finds(&last, bytes_of(wish))};
    if (!server->proxy->is_for_real)
        take_coding(server);
    const char *length = headers_find(&request->headers, "Content-Length");
    request->has_body = length || headers_find(&request->headers, "Transfer-Encoding");
    if (judge_head(server->proxy, arrival, request) && length &&
        strtoull(length, NULL, 10) > BODY_LIMIT_MB * MB)
        refuse_size(request);
    decline_websocket(request);
    if (!request->refusal.status || !request->has_body)
        return MHD_YES;
    server->reply.closes = true;
    refuse(server);
    return MHD_NO;
}

/* Few clients read an answer in the middle of a body, so the rest of a refused one is dropped. */
static void take_piece(Request *request, Bytes piece)
{
    if (request->refusal.status)
        return;
    buf_add(&request->body, piece.data, piece.size);
    request->counted += piece.size;
    size_t all = atomic_fetch_add(&all_bodies, piece.size) + piece.size;
    if (request->body.size > BODY_LIMIT_MB * MB) {
        refuse_size(request);
    } else if (all > ALL_BODIES_LIMIT_MB * MB) {
        request_refuse(request, "unscannable",
                       "The proxy already holds %d MB of requests; send this one again later.",
                       ALL_BODIES_LIMIT_MB);
        request->refusal.status = MHD_HTTP_SERVICE_UNAVAILABLE;
    }
    if (request->refusal.status)
        drop_body(request);
}

static void refuse_zstd(Request *request)
{
    request_refuse(request, "unscannable", "Its body is not the zstd that its header names.");
}

static void take_packed_piece(Server *server, Bytes piece)
{
    char plain[PIECE];
    ZSTD_inBuffer in = {piece.data, piece.size};
    for (bool has_more = true; has_more && !server->request.refusal.status;) {
        ZSTD_outBuffer out = {plain, sizeof plain};
        size_t left = ZSTD_decompressStream(server->zstd, &out, &in);
        if (ZSTD_isError(left))
            refuse_zstd(&server->request);
        take_piece(&server->request, (Bytes){plain, out.pos});
        server->is_mid_frame = left;
        has_more = in.pos < in.size || (left && out.pos == out.size);
    }
}

static void renew(Server *server, const KnownAgent *agent)
{
    AUTO_JSON json_t *tokens = subscription_renew(server->proxy, agent, &server->request);
    AUTO_FREE char *body = tokens ? json_compact(tokens) : NULL;
    if (body)
        reply_with(&server->reply, MHD_HTTP_OK,
                   &(Headers){&(Header){"Content-Type", "application/json"}, 1}, body);
}

static void send_on(Server *server)
{
    const Proxy *proxy = server->proxy;
    Request *request = &server->request;
    if (request->refusal.status || !judge_whole(proxy, request) ||
        !tokens_put_in(proxy, &proxy->hosts.tokens, request) ||
        !subscription_put_in(proxy, request))
        return;
    if (request->dropped)
        notify_dropped(request);
    if (!server->outbound)
        server->outbound = outbound_new(proxy->bounds);
    outbound_relay(server->outbound, request, &server->reply);
}

static enum MHD_Result answer(Server *server, struct MHD_Connection *connection)
{
    Request *request = &server->request;
    MHD_get_connection_values(connection, MHD_FOOTER_KIND, on_field, request);
    if (server->is_mid_frame)
        refuse_zstd(request);
    const KnownAgent *renewed = subscription_renewed_by(server->proxy, request);
    if (renewed)
        renew(server, renewed);
    else
        send_on(server);
    if (!server->reply.has_started)
        refuse(server);
    if (server->reply.closes || !server->reply.is_whole)
        return MHD_NO;
    /* The library reads the next request only after an answer, which on_completed drops. */
    struct MHD_Response *none =
        mem_require(MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT));
    enum MHD_Result queued = MHD_queue_response(connection, MHD_HTTP_NO_CONTENT, none);
    MHD_destroy_response(none);
    return queued;
}

/* Called with the head, with each piece of the body, and once more at the end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *piece,
                                  size_t *size, void **state)
{
    (void)url, (void)state;
    Server *server = context;
    if (!server->request.method)
        return take_head(server, connection, method, version);
    if (!*size)
        return answer(server, connection);
    if (server->zstd)
        take_packed_piece(server, (Bytes){piece, *size});
    else
        take_piece(&server->request, (Bytes){piece, *size});
    *size = 0;
    return MHD_YES;
}

/* Hands the library what the agent sends, until either closes. What the library says by itself goes
 * back: that a body may follow, or that it cannot parse. */
static void feed(Server *server, struct MHD_Daemon *daemon)
{
    char piece[PIECE];
    for (size_t size; (size = stream_read(server->agent, piece, sizeof piece));) {
        server->served.malformed |= !server->served.spoke_http;
        if (!fd_write_all(server->parser, (Bytes){piece, size}))
            return;
        MHD_UNSIGNED_LONG_LONG rest_ms;
        while (MHD_run(daemon) && MHD_get_timeout(daemon, &rest_ms) && !rest_ms)
            continue;
        ssize_t said;
        while ((said = recv(server->parser, piece, sizeof piece, 0)) > 0)
            stream_write(server->agent, (Bytes){piece, (size_t)said});
        bool is_open = said < 0 && errno == EAGAIN;
        if (!stream_flush(server->agent) || !is_open)
            return;
    }
}

/* A daemon for each connection, run by that one's thread, where a request may wait for a server. */
Served http_server_run(const Proxy *proxy, const Arrival *arrival, Stream *agent, Arena *arena)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0)
        return (Served){0};
    Server server = {proxy, arrival, agent, arena, ends[0]};
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL, on_request, &server,
        MHD_OPTION_URI_LOG_CALLBACK, on_target, &server, MHD_OPTION_NOTIFY_COMPLETED, on_completed,
        &server, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HEAD_MEMORY, MHD_OPTION_END);
    struct sockaddr_un peer = {AF_UNIX};
    /* The library closes a socket that it was given, even if it fails to take it. */
    if (!daemon)
        fd_close(&ends[1]);
    else if (MHD_add_connection(daemon, ends[1], (struct sockaddr *)&peer, sizeof peer) == MHD_YES)
        feed(&server, daemon);
    if (daemon)
        MHD_stop_daemon(daemon);
    fd_close(&ends[0]);
    end_request(&server);
    outbound_free(server.outbound);
    return server.served;
}
