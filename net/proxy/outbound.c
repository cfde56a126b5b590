#include "net/proxy/outbound.h"

#include "engine/base/text.h"
#include "net/proxy/private_address.h"
#include "net/proxy/tokens.h"
#include "net/proxy/trust.h"

#include <curl/curl.h>
#include <poll.h>
#include <sys/param.h>

enum {
    TICK_MS = 250,
    CONNECT_PATIENCE_S = 30,
    KEPT_CONNECTIONS = 2,
    UPLOAD_PIECE = 16 * 1024, /* one TLS record */
    HEAD_LIMIT = 24 * 1024,
    PACKED_START = 4 * 1024 * 1024, /* of a packed body, in which a token is sought */
    SLOWEST = 32,                   /* bytes a second */
};

typedef struct {
    const Outbound *outbound;
    Request *request;
    Reply *reply; /* NULL if the whole body is to be held */
    struct curl_slist *lines;
    bool met_private, met_public, was_tried, was_dropped;

    const char *phrase; /* after the status */
    Headers headers;    /* those to pass on */
    size_t head_size;
    bool is_unpacked; /* by libcurl, so the length is not known */
    bool has_stopped; /* no more is passed on: the agent is gone, or the request says why */
    Buf held;
    size_t settled; /* of that, as tokens_hide says */
    bool is_searched;
} Transfer;

struct Outbound {
    CURLM *multi;
    CURL *curl;
    Bounds bounds;
    curl_socket_t kept; /* after the last request */
    Transfer transfer;  /* of the request that is under way */
};

/* The address is judged at the moment of connecting, so no second lookup can give another. */
static curl_socket_t on_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    (void)purpose;
    Transfer *transfer = context;
    if (!transfer->request->verdict.exact && address_is_private(&address->addr)) {
        transfer->met_private = true;
        return CURL_SOCKET_BAD;
    }
    transfer->met_public = true;
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

static bool may_repeat(const Request *request)
{
    return text_is_among(request->method, "GET HEAD");
}

/* libcurl sends a request again if a kept connection ends in silence, though the server may have
 * acted on it. */
// NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's
static int on_connected(void *context, char *server, char *own, int server_port, int own_port)
{
    (void)server, (void)own, (void)server_port, (void)own_port;
    Transfer *transfer = context;
    transfer->was_dropped = transfer->was_tried && !may_repeat(transfer->request);
    transfer->was_tried = true;
    return transfer->was_dropped ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static CURLcode on_tls(CURL *curl, void *tls, void *context)
{
    (void)curl, (void)context;
    SSL_CTX_set_mode(tls, SSL_MODE_RELEASE_BUFFERS);
    return SSL_CTX_set1_verify_cert_store(tls, trust_store()) == 1 ? CURLE_OK
                                                                   : CURLE_SSL_CACERT_BADFILE;
}

/* libcurl has parsed the head, and hands it over line by line. An interim one is dropped. */
static size_t on_header(const char *data, size_t one, size_t size, void *context)
{
    (void)one;
    Transfer *transfer = context;
    Request *request = transfer->request;
    if (request->status)
        return size;
    if ((transfer->head_size += size) > HEAD_LIMIT)
        return 0;
    char *line = tokens_hide_in_header(request, (Bytes){data, size}), *value = line;
    line[strcspn(line, "\r\n")] = '\0';
    if (!*line) {
        long status = 0;
        curl_easy_getinfo(transfer->outbound->curl, CURLINFO_RESPONSE_CODE, &status);
        request->status = status >= 200 ? (int)status : 0;
        transfer->headers.len = request->status ? transfer->headers.len : 0;
    }
    if (text_starts(line, "HTTP/")) {
        transfer->phrase = line + strcspn(line, " ");
        transfer->phrase += strspn(transfer->phrase, " 0123456789");
        return size;
    }
    strsep(&value, ":");
    if (request->hidden.len && strcasecmp(line, "Content-Encoding") == 0)
        transfer->is_unpacked = true;
    else if (value && *line && !strpbrk(line, " \t") && !header_is_local(line))
        VEC_PUSH(&request->arena, &transfer->headers, (Header){line, value + strspn(value, " \t")});
    return size;
}

static bool fits(const Transfer *transfer, uint64_t size)
{
    Request *request = transfer->request;
    uint64_t most = transfer->outbound->bounds.size;
    if (!most || size <= most)
        return true;
    request->cut_off = arena_printf(&request->arena,
                                    "Its answer is too large: the limit is %s, the lesser of "
                                    "memory and file_size under [rehearsal].",
                                    text_size(&request->arena, most));
    return false;
}

/* libcurl knows the length only after it has handed over the head's last line. */
static bool pass_head(Transfer *transfer)
{
    Request *request = transfer->request;
    Reply *reply = transfer->reply;
    if (!reply || reply->has_started || !request->status)
        return true;
    curl_off_t length = -1;
    if (!transfer->is_unpacked)
        curl_easy_getinfo(transfer->outbound->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (length > 0 && !reply->is_to_head && !fits(transfer, (uint64_t)length)) {
        request->refusal = (HttpRefusal){502, NULL, request->cut_off};
        return false;
    }
    tokens_note_redirect(request, &transfer->headers);
    return reply_start(reply, request->status, text_or_empty(transfer->phrase), &transfer->headers,
                       length);
}

/* A body that starts as gzip, zip or zlib does is held back until its start has been searched. */
static bool pass_settled(Transfer *transfer, bool has_ended)
{
    Request *request = transfer->request;
    Buf *held = &transfer->held;
    if (!transfer->is_searched && request->echoes && strchr("\x1fPx", *buf_text(held))) {
        AUTO_ARENA Arena arena = {0};
        if (!has_ended && held->size < PACKED_START)
            return true;
        if (text_equal(vault_search(request->echoes, &arena, buf_bytes(held)).rule,
                       "secret_value")) {
            request->cut_off = "Its answer holds the key in a packed form, and was not passed on.";
            return false;
        }
    }
    transfer->is_searched = true;
    bool is_passed = reply_add(transfer->reply, (Bytes){held->data, transfer->settled});
    buf_drop(held, transfer->settled);
    transfer->settled = 0;
    return is_passed;
}

static bool pass_piece(Transfer *transfer, Bytes piece)
{
    Request *request = transfer->request;
    Buf *held = &transfer->held;
    if (!pass_head(transfer) || !fits(transfer, request->received + piece.size))
        return false;
    request->received += piece.size;
    if (transfer->reply && !request->hidden.len)
        return reply_add(transfer->reply, piece);
    buf_add(held, piece.data, piece.size);
    transfer->settled += tokens_hide(&request->hidden, held->data + transfer->settled,
                                     held->size - transfer->settled);
    return !transfer->reply || pass_settled(transfer, false);
}

static size_t on_body(const char *data, size_t one, size_t size, void *context)
{
    (void)one;
    Transfer *transfer = context;
    if (size && !transfer->has_stopped)
        transfer->has_stopped = !pass_piece(transfer, (Bytes){data, size});
    return transfer->has_stopped ? 0 : size;
}

/* To libcurl, "Name;" is an empty header, and "Name:" takes out one of its own. */
static void add_line(Transfer *transfer, const char *name, const char *mark, const char *value)
{
    const char *line = arena_printf(&transfer->request->arena, "%s%s%s", name, mark, value);
    transfer->lines = mem_require(curl_slist_append(transfer->lines, line));
}

static long patience_of(const Transfer *transfer)
{
    const Bounds *bounds = &transfer->outbound->bounds;
    return transfer->request->writes ? bounds->write_seconds : bounds->read_seconds;
}

/* It sets anew every option that the last request may have set. */
static bool describe_request(CURL *curl, Transfer *transfer)
{
    Request *request = transfer->request;
    VEC_EACH (header, &request->headers) {
        const char *value = header->value + strspn(header->value, " \t");
        bool replaced = request->hidden.len && strcasecmp(header->name, "Accept-Encoding") == 0;
        if (!header_is_local(header->name) && !replaced)
            add_line(transfer, header->name, *value ? ": " : ";", value);
    }
    if (!headers_find(&request->headers, "Accept"))
        add_line(transfer, "Accept", ":", "");
    if (!headers_find(&request->headers, "Content-Type"))
        add_line(transfer, "Content-Type", ":", "");
    add_line(transfer, "Expect", ":", "");
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, buf_text(&request->body));
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    if (text_equal(request->method, "HEAD"))
        curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    else if (request->has_body)
        curl_easy_setopt(curl, CURLOPT_POST, 1L);
    long patience = patience_of(transfer);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT,
                     patience ? MIN(patience, CONNECT_PATIENCE_S) : CONNECT_PATIENCE_S);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, patience ? (long)SLOWEST : 0);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, patience);
    /* A token could not be seen in a packed response, so libcurl unpacks one that comes unasked. */
    if (curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, request->hidden.len ? "identity" : NULL))
        return false;
    return !curl_easy_setopt(curl, CURLOPT_URL, request_site(request)) &&
           !curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method) &&
           !curl_easy_setopt(curl, CURLOPT_REQUEST_TARGET, request->target) &&
           !curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->lines);
}

/* While pieces come, nothing is flushed and nothing is waited for. */
static CURLcode run(Transfer *transfer)
{
    CURLM *multi = transfer->outbound->multi;
    Stream *agent = transfer->reply ? transfer->reply->agent : &(Stream){-1};
    for (int running, queued, ready;;) {
        uint64_t had = transfer->request->received;
        if (curl_multi_perform(multi, &running))
            return CURLE_FAILED_INIT;
        const CURLMsg *message = curl_multi_info_read(multi, &queued);
        transfer->has_stopped = transfer->has_stopped || !pass_head(transfer);
        if (message || transfer->has_stopped)
            return message ? message->data.result : CURLE_ABORTED_BY_CALLBACK;
        if (transfer->request->received > had)
            continue;
        if (!stream_flush(agent) || curl_multi_poll(multi, NULL, 0, TICK_MS, &ready) ||
            (!ready && poll(&(struct pollfd){agent->fd, POLLRDHUP}, 1, 0) > 0))
            return CURLE_ABORTED_BY_CALLBACK;
    }
}

/* libcurl's fixed words, since its detailed ones can quote the server. */
static const char *cause_of(const Transfer *transfer, CURLcode outcome)
{
    switch (transfer->was_dropped ? CURLE_GOT_NOTHING : outcome) {
    case CURLE_GOT_NOTHING:
        return "it closed the connection without a word";
    case CURLE_OK:
        return "it closed the connection in the middle of its headers";
    case CURLE_COULDNT_CONNECT:
        return "could not connect, so it is down or refuses this port";
    case CURLE_OPERATION_TIMEDOUT:
        return patience_of(transfer) ? arena_printf(&transfer->request->arena,
                                                    "it is too slow, and timed out after %ld s",
                                                    patience_of(transfer))
                                     : "it timed out";
    case CURLE_ABORTED_BY_CALLBACK:
        return "it was still silent when its caller stopped waiting";
    default:
        return curl_easy_strerror(outcome);
    }
}

static HttpRefusal failure_of(const Transfer *transfer, CURLcode outcome)
{
    if (transfer->met_private && !transfer->met_public)
        return (HttpRefusal){403, "private_address",
                             "The host has a private or local address; to allow that, name it "
                             "under [egress] allow with no wildcard."};
    if (outcome == CURLE_PEER_FAILED_VERIFICATION)
        return (HttpRefusal){502, "upstream_tls",
                             "The server's certificate could not be verified, so nothing was sent; "
                             "`trust` under [egress] adds an authority."};
    return (HttpRefusal){502, NULL,
                         arena_printf(&transfer->request->arena,
                                      "No answer came from the server: %s.",
                                      cause_of(transfer, outcome))};
}

static void end_reply(Transfer *transfer, CURLcode outcome)
{
    Request *request = transfer->request;
    if (outcome == CURLE_OK)
        transfer->settled = transfer->held.size;
    if (!pass_settled(transfer, true))
        return;
    if (outcome == CURLE_OK)
        reply_end(transfer->reply);
    /* A caller that has read enough hangs up. */
    else if (outcome != CURLE_ABORTED_BY_CALLBACK)
        request->cut_off = arena_printf(&request->arena, "Its answer was cut off: %s.",
                                        cause_of(transfer, outcome));
}

/* A connection that served the whole answer is kept. Gives what is still held. */
static Buf exchange(Outbound *outbound, Request *request, Reply *reply)
{
    Transfer *transfer = &outbound->transfer;
    *transfer = (Transfer){outbound, request, reply};
    CURLcode outcome = CURLE_FAILED_INIT;
    long written = 0;
    /* libcurl takes a connection for alive though TLS has said goodbye on it. */
    curl_easy_setopt(
        outbound->curl, CURLOPT_FRESH_CONNECT,
        (long)(!may_repeat(request) && poll(&(struct pollfd){outbound->kept, POLLIN}, 1, 0) > 0));
    if (describe_request(outbound->curl, transfer) &&
        curl_multi_add_handle(outbound->multi, outbound->curl) == CURLM_OK) {
        outcome = run(transfer);
        curl_easy_getinfo(outbound->curl, CURLINFO_REQUEST_SIZE, &written);
        curl_easy_getinfo(outbound->curl, CURLINFO_ACTIVESOCKET, &outbound->kept);
    }
    request->was_sent = written || request->status;
    if (!request->status)
        request->refusal = failure_of(transfer, outcome);
    else if (reply && !transfer->has_stopped)
        end_reply(transfer, outcome);
    curl_multi_remove_handle(outbound->multi, outbound->curl);
    curl_slist_free_all(transfer->lines);
    return transfer->held;
}

void outbound_relay(Outbound *outbound, Request *request, Reply *reply)
{
    Buf unsent = exchange(outbound, request, reply);
    buf_free(&unsent);
}

Bytes outbound_fetch(Bounds bounds, Request *request)
{
    Outbound *outbound = outbound_new(bounds);
    AUTO_BUF Buf body = exchange(outbound, request, NULL);
    outbound_free(outbound);
    return arena_bytes(&request->arena, buf_bytes(&body));
}

bool outbound_prepare(Error *error)
{
    const char *tls = curl_global_init(CURL_GLOBAL_DEFAULT)
                          ? NULL
                          : curl_version_info(CURLVERSION_NOW)->ssl_version;
    return (tls && text_starts(tls, "OpenSSL")) ||
           error_set(error, "it needs a libcurl that is built on OpenSSL");
}

/* By default libcurl follows no redirect, and verifies the certificate and its name. */
Outbound *outbound_new(Bounds bounds)
{
    Outbound *outbound = mem_alloc(sizeof *outbound);
    CURL *curl = mem_require(curl_easy_init());
    *outbound = (Outbound){mem_require(curl_multi_init()), curl, bounds, CURL_SOCKET_BAD};
    curl_multi_setopt(outbound->multi, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, (long)UPLOAD_PIECE);
    curl_easy_setopt(curl, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &outbound->transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &outbound->transfer);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, &outbound->transfer);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, &outbound->transfer);
    /* These fail only for want of memory, and nothing may be sent without them. */
    if (curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, on_socket) ||
        curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, on_connected) ||
        curl_easy_setopt(curl, CURLOPT_SSL_CTX_FUNCTION, on_tls) ||
        curl_easy_setopt(curl, CURLOPT_PROXY, ""))
        mem_require(NULL);
    return outbound;
}

void outbound_free(Outbound *outbound)
{
    if (!outbound)
        return;
    curl_easy_cleanup(outbound->curl);
    curl_multi_cleanup(outbound->multi);
    free(outbound);
}
