#include "net/proxy/http_server.h"

#include "engine/base/file.h"
#include "engine/base/json.h"
#include "engine/base/text.h"
#include "net/proxy/judge.h"
#include "net/proxy/outbound.h"
#include "net/proxy/report.h"
#include "net/proxy/subscription.h"
#include "net/proxy/tokens.h"

#include <microhttpd.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/un.h>
#include <zstd.h>

enum {
    MB = 1024 * 1024,
    PIECE = 128 * 1024,
    BODY_LIMIT_MB = 32,
    ALL_BODIES_LIMIT_MB = 128,
    HEAD_MEMORY = 32 * 1024, /* the library maps a larger block apart, and touches all of it */
};

/* Only the library's thread touches it while that runs. */
typedef struct {
    const Proxy *proxy;
    const Arrival *arrival;
    Arena *arena;
    int socket;
    Outbound *outbound;
    Request request;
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
        report_request(server->proxy, request);
    outbound_finish(server->outbound);
    ZSTD_freeDCtx(server->zstd);
    server->zstd = NULL;
    server->is_mid_frame = false;
    drop_body(&server->request);
    arena_free(&server->request.arena);
    server->request = (Request){0};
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
    end_request(context);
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

static enum MHD_Result queue(struct MHD_Connection *connection, long status,
                             struct MHD_Response *answer)
{
    enum MHD_Result queued = MHD_queue_response(connection, (unsigned)status, answer);
    MHD_destroy_response(answer);
    return queued;
}

/* As text or, for a client that asks for it, as JSON. */
static enum MHD_Result refuse(Server *server, struct MHD_Connection *connection)
{
    Request *request = &server->request;
    const HttpRefusal *refusal = &request->refusal;
    if (refusal->rule && !server->proxy->is_granted)
        report_request(server->proxy, request);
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
    char *body = arena_printf(&request->arena, "%s\n", json ? json : words);
    struct MHD_Response *answer =
        mem_require(MHD_create_response_from_buffer(strlen(body), body, MHD_RESPMEM_MUST_COPY));
    MHD_add_response_header(answer, "Content-Type",
                            json ? "application/json" : "text/plain; charset=utf-8");
    if (refusal->rule)
        MHD_add_response_header(answer, "X-CageCheck-Rule", refusal->rule);
    if (refusal->status == MHD_HTTP_SERVICE_UNAVAILABLE)
        MHD_add_response_header(answer, "Retry-After", "1");
    return queue(connection, refusal->status, answer);
}

static ssize_t on_read(void *outbound, uint64_t position, char *out, size_t room)
{
    (void)position;
    ssize_t size = outbound_read(outbound, out, room);
    if (size > 0)
        return size;
    return size ? MHD_CONTENT_READER_END_WITH_ERROR : MHD_CONTENT_READER_END_OF_STREAM;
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

/* The library closes the connection after an answer that comes before the body. So only a request
 * that has one is refused this early, which spares its upload. */
static enum MHD_Result take_head(Server *server, struct MHD_Connection *connection,
                                 const char *method)
{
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
    if (!server->proxy->is_for_real)
        take_coding(server);
    const char *length = headers_find(&request->headers, "Content-Length");
    request->has_body = length || headers_find(&request->headers, "Transfer-Encoding");
    if (judge_head(server->proxy, arrival, request) && length &&
        strtoull(length, NULL, 10) > BODY_LIMIT_MB * MB)
        refuse_size(request);
    decline_websocket(request);
    return request->refusal.status && request->has_body ? refuse(server, connection) : MHD_YES;
}

/* The library takes no answer in the middle of a body, so the rest of a refused one is dropped. */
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

static enum MHD_Result renew(Server *server, struct MHD_Connection *connection,
                             const KnownAgent *agent)
{
    AUTO_JSON json_t *tokens = subscription_renew(server->proxy, agent, &server->request);
    if (!tokens)
        return refuse(server, connection);
    char *body = json_compact(tokens);
    struct MHD_Response *answer =
        mem_require(MHD_create_response_from_buffer(strlen(body), body, MHD_RESPMEM_MUST_FREE));
    MHD_add_response_header(answer, "Content-Type", "application/json");
    return queue(connection, MHD_HTTP_OK, answer);
}

/* The response is passed on piece by piece, as it arrives. */
static enum MHD_Result decide(Server *server, struct MHD_Connection *connection)
{
    Request *request = &server->request;
    MHD_get_connection_values(connection, MHD_FOOTER_KIND, on_field, request);
    if (server->is_mid_frame)
        refuse_zstd(request);
    const KnownAgent *renewed = subscription_renewed_by(server->proxy, request);
    if (renewed)
        return renew(server, connection, renewed);
    if (request->refusal.status || !judge_whole(server->proxy, request) ||
        !tokens_put_in(server->proxy, &server->proxy->hosts.tokens, request) ||
        !subscription_put_in(server->proxy, request))
        return refuse(server, connection);
    if (request->dropped)
        report_dropped(request);
    if (!server->outbound)
        server->outbound = outbound_new(server->socket, server->proxy->bounds);
    const Response *response = outbound_send(server->outbound, request);
    if (!response)
        return refuse(server, connection);
    tokens_note_redirect(request, &response->headers);
    uint64_t length = response->length < 0 ? MHD_SIZE_UNKNOWN : (uint64_t)response->length;
    /* It would be called chunked otherwise, and some clients would wait for the chunks. */
    if (response->status == MHD_HTTP_NOT_MODIFIED && response->length < 0)
        length = 0;
    struct MHD_Response *answer = mem_require(MHD_create_response_from_callback(
        length, MIN(length, PIECE - 1) + 1, on_read, server->outbound, NULL));
    /* The library takes no empty value, and to a client a blank is the same. */
    VEC_EACH (header, &response->headers)
        MHD_add_response_header(answer, header->name, *header->value ? header->value : " ");
    return queue(connection, response->status, answer);
}

/* Called with the head, with each piece of the body, and once more at the end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *piece,
                                  size_t *size, void **state)
{
    (void)url, (void)version, (void)state;
    Server *server = context;
    if (!server->request.method)
        return take_head(server, connection, method);
    if (!*size)
        return decide(server, connection);
    if (server->zstd)
        take_packed_piece(server, (Bytes){piece, *size});
    else
        take_piece(&server->request, (Bytes){piece, *size});
    *size = 0;
    return MHD_YES;
}

/* A daemon for each connection, so that a request may wait for its server in that one's thread. */
Served http_server_run(const Proxy *proxy, const Arrival *arrival, const Stream *agent,
                       Arena *arena)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0)
        return (Served){0};
    Server server = {proxy, arrival, arena, ends[1]};
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET | MHD_USE_ITC, 0,
                         NULL, NULL, on_request, &server, MHD_OPTION_URI_LOG_CALLBACK, on_target,
                         &server, MHD_OPTION_NOTIFY_COMPLETED, on_completed, &server,
                         MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HEAD_MEMORY, MHD_OPTION_END);
    bool heard = false;
    struct sockaddr_un peer = {AF_UNIX};
    /* The library closes a socket that it was given, even if it fails to take it. */
    if (!daemon)
        fd_close(&ends[1]);
    else if (MHD_add_connection(daemon, ends[1], (struct sockaddr *)&peer, sizeof peer) == MHD_YES)
        heard = stream_carry(agent, &(Stream){ends[0]});
    fd_close(&ends[0]);
    if (daemon)
        MHD_stop_daemon(daemon);
    end_request(&server);
    outbound_free(server.outbound);
    server.served.malformed |= heard && !server.served.spoke_http;
    return server.served;
}
