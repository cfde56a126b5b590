#include "net/proxy/outbound.h"

#include "engine/base/folder.h"
#include "engine/base/text.h"
#include "net/proxy/private_address.h"
#include "net/proxy/tokens.h"

#include <curl/curl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/param.h>

enum {
    TICK_MS = 250,
    CONNECT_PATIENCE_S = 30,
    KEPT_CONNECTIONS = 2,
    MANY_AUTHORITIES = 50,
    UPLOAD_PIECE = 16 * 1024, /* one TLS record */
    HEAD_LIMIT = 24 * 1024,   /* it must fit in the memory that http_server.c gives a connection */
    UNREAD_LIMIT = 32 * 1024 * 1024, /* only a body that libcurl unpacks comes near it */
    PACKED_START = 4 * 1024 * 1024,  /* of a packed body, in which a token is sought */
    SLOWEST = 32,                    /* bytes a second */
};

typedef struct {
    Request *request;
    Response response;
    struct curl_slist *lines;
    bool met_private, met_public;

    size_t head_size;
    bool has_head, done;
    CURLcode outcome;
    Buf unread;
    bool is_searched;
    size_t taken, settled; /* offsets in `unread` */
} Transfer;

struct Outbound {
    CURLM *multi;
    CURL *curl;
    int watched;
    Bounds bounds;
    Transfer transfer;
};

/* The authorities by which real servers are verified, for all connections. */
static X509_STORE *trusted;
static Strings trusted_later;

bool outbound_prepare(const Policy *policy, Error *error)
{
    const char *tls = curl_global_init(CURL_GLOBAL_DEFAULT)
                          ? NULL
                          : curl_version_info(CURLVERSION_NOW)->ssl_version;
    if (!tls || !text_starts(tls, "OpenSSL"))
        return error_set(error, "it needs a libcurl that is built on OpenSSL");
    trusted = mem_require(X509_STORE_new());
    X509_STORE_set_flags(trusted, X509_V_FLAG_PARTIAL_CHAIN);
    VEC_EACH (path, &policy->egress_trust)
        if (!X509_STORE_load_file(trusted, *path))
            return error_set(error,
                             "cannot read a certificate in PEM form from %s; correct `trust` in "
                             "the policy",
                             *path);
    return true;
}

void outbound_trust_later(Arena *arena, const char *path)
{
    if (path && !text_equal(path, getenv("SSL_CERT_FILE")))
        strings_add_once(arena, &trusted_later, path);
}

Outbound *outbound_new(int watched, Bounds bounds)
{
    Outbound *outbound = mem_alloc(sizeof *outbound);
    *outbound =
        (Outbound){mem_require(curl_multi_init()), mem_require(curl_easy_init()), watched, bounds};
    curl_multi_setopt(outbound->multi, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
    return outbound;
}

void outbound_finish(Outbound *outbound)
{
    if (!outbound)
        return;
    curl_multi_remove_handle(outbound->multi, outbound->curl);
    curl_easy_reset(outbound->curl);
    curl_slist_free_all(outbound->transfer.lines);
    buf_free(&outbound->transfer.unread);
    outbound->transfer = (Transfer){0};
}

void outbound_free(Outbound *outbound)
{
    if (!outbound)
        return;
    outbound_finish(outbound);
    curl_easy_cleanup(outbound->curl);
    curl_multi_cleanup(outbound->multi);
    free(outbound);
}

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

static void trust_system(void)
{
    AUTO_ARENA Arena arena = {0};
    const char *folder = X509_get_default_cert_dir();
    /* Where the system has each authority under its hash, only the one that is needed is read. */
    if (getenv("SSL_CERT_FILE") || getenv("SSL_CERT_DIR") ||
        folder_matching(&arena, folder, "*.0").len < MANY_AUTHORITIES ||
        !X509_STORE_load_path(trusted, folder))
        X509_STORE_set_default_paths(trusted);
    VEC_EACH (path, &trusted_later)
        X509_STORE_load_file(trusted, *path);
    ERR_clear_error();
}

/* Reading the system's list takes longer than all the rest of the start, so it waits until now. */
static CURLcode on_tls(CURL *curl, void *tls, void *context)
{
    (void)curl, (void)context;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, trust_system);
    SSL_CTX_set_mode(tls, SSL_MODE_RELEASE_BUFFERS);
    return SSL_CTX_set1_verify_cert_store(tls, trusted) == 1 ? CURLE_OK : CURLE_SSL_CACERT_BADFILE;
}

/* libcurl has parsed the head, and hands it over line by line. An interim one is dropped. */
static size_t on_header(const char *data, size_t one, size_t size, void *context)
{
    (void)one;
    Outbound *outbound = context;
    Transfer *transfer = &outbound->transfer;
    Response *response = &transfer->response;
    if (transfer->has_head)
        return size;
    if ((transfer->head_size += size) > HEAD_LIMIT)
        return 0;
    char *line = arena_copy(&transfer->request->arena, data, size), *value = line;
    tokens_hide(&transfer->request->hidden, line, size);
    line[strcspn(line, "\r\n")] = '\0';
    if (!*line) {
        curl_easy_getinfo(outbound->curl, CURLINFO_RESPONSE_CODE, &response->status);
        transfer->has_head = response->status >= 200;
        response->headers.len = transfer->has_head ? response->headers.len : 0;
    }
    strsep(&value, ":");
    if (transfer->request->hidden.len && strcasecmp(line, "Content-Encoding") == 0)
        response->length = -1; /* libcurl unpacks it */
    else if (value && !header_is_local(line))
        VEC_PUSH(&transfer->request->arena, &response->headers,
                 (Header){line, value + strspn(value, " \t")});
    return size;
}

static bool is_too_large(Outbound *outbound, uint64_t size)
{
    Request *request = outbound->transfer.request;
    uint64_t most = outbound->bounds.size;
    if (most && size > most)
        request->cut_off = arena_printf(&request->arena,
                                        "Its answer is too large: the limit is %s, the lesser of "
                                        "memory and file_size under [rehearsal].",
                                        text_size(&request->arena, most));
    return most && size > most;
}

static size_t on_body(const char *data, size_t one, size_t size, void *context)
{
    (void)one;
    Outbound *outbound = context;
    Transfer *transfer = &outbound->transfer;
    Buf *unread = &transfer->unread;
    if (unread->size > UNREAD_LIMIT)
        transfer->request->cut_off = "Its answer unpacks faster than it can be searched.";
    if (transfer->request->cut_off || is_too_large(outbound, transfer->request->received + size))
        return 0;
    transfer->request->received += size;
    buf_add(unread, data, size);
    transfer->settled += tokens_hide(&transfer->request->hidden, unread->data + transfer->settled,
                                     unread->size - transfer->settled);
    return size;
}

/* To libcurl, "Name;" is an empty header, and "Name:" takes out one of its own. */
static void add_line(Transfer *transfer, const char *name, const char *mark, const char *value)
{
    const char *line = arena_printf(&transfer->request->arena, "%s%s%s", name, mark, value);
    transfer->lines = mem_require(curl_slist_append(transfer->lines, line));
}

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
    if (text_equal(request->method, "HEAD")) {
        curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    } else if (request->has_body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, buf_text(&request->body));
    }
    /* A token could not be seen in a packed response, so libcurl unpacks one that comes unasked. */
    if (request->hidden.len && curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "identity"))
        return false;
    return !curl_easy_setopt(curl, CURLOPT_URL, request_site(request)) &&
           !curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method) &&
           !curl_easy_setopt(curl, CURLOPT_REQUEST_TARGET, request->target) &&
           !curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->lines);
}

static long patience_of(const Outbound *outbound)
{
    return outbound->transfer.request->writes ? outbound->bounds.write_seconds
                                              : outbound->bounds.read_seconds;
}

/* By default libcurl follows no redirect, and verifies the certificate and its name. */
static bool describe_transport(CURL *curl, Outbound *outbound)
{
    long patience = patience_of(outbound);
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT,
                     patience ? MIN(patience, CONNECT_PATIENCE_S) : CONNECT_PATIENCE_S);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, patience ? (long)SLOWEST : 0);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, patience);
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, (long)UPLOAD_PIECE);
    curl_easy_setopt(curl, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, outbound);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, outbound);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, &outbound->transfer);
    return !curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, on_socket) &&
           !curl_easy_setopt(curl, CURLOPT_SSL_CTX_FUNCTION, on_tls) &&
           !curl_easy_setopt(curl, CURLOPT_PROXY, "");
}

static bool has_body(const Transfer *transfer)
{
    return transfer->taken < transfer->settled;
}

static void step(Outbound *outbound, bool waits)
{
    Transfer *transfer = &outbound->transfer;
    int ready = 1, running, queued;
    bool failed = (waits && curl_multi_poll(outbound->multi, NULL, 0, TICK_MS, &ready)) ||
                  curl_multi_perform(outbound->multi, &running);
    const CURLMsg *message = curl_multi_info_read(outbound->multi, &queued);
    transfer->done = message || failed ||
                     (!ready && poll(&(struct pollfd){outbound->watched, POLLRDHUP}, 1, 0) > 0);
    transfer->outcome = message ? message->data.result : CURLE_ABORTED_BY_CALLBACK;
    if (transfer->outcome == CURLE_OK)
        transfer->settled = transfer->unread.size;
}

/* Until the head is there and, if that is asked, some of the body. */
static void run(Outbound *outbound, bool for_body)
{
    Transfer *transfer = &outbound->transfer;
    for (bool first = true;
         !transfer->done && !(for_body ? has_body(transfer) : transfer->has_head); first = false)
        step(outbound, !first);
}

/* libcurl reads one TLS record at a time, and each piece that is passed on wakes two threads. */
static void take_what_waits(Outbound *outbound, size_t room)
{
    Transfer *transfer = &outbound->transfer;
    for (size_t had = 0; !transfer->done && !transfer->taken && had < transfer->unread.size &&
                         transfer->unread.size + CURL_MAX_WRITE_SIZE <= room;) {
        had = transfer->unread.size;
        step(outbound, false);
    }
}

/* libcurl's fixed words, since its detailed ones can quote the server. */
static const char *cause_of(const Outbound *outbound)
{
    const Transfer *transfer = &outbound->transfer;
    switch (transfer->outcome) {
    case CURLE_COULDNT_CONNECT:
        return "could not connect, so it is down or refuses this port";
    case CURLE_OPERATION_TIMEDOUT:
        return patience_of(outbound) ? arena_printf(&transfer->request->arena,
                                                    "it is too slow, and timed out after %ld s",
                                                    patience_of(outbound))
                                     : "it timed out";
    case CURLE_ABORTED_BY_CALLBACK:
        return "it was still silent when its caller stopped waiting";
    default:
        return curl_easy_strerror(transfer->outcome);
    }
}

static HttpRefusal failure_of(const Outbound *outbound)
{
    const Transfer *transfer = &outbound->transfer;
    if (transfer->met_private && !transfer->met_public)
        return (HttpRefusal){403, "private_address",
                             "The host has a private or local address; to allow that, name it "
                             "under [egress] allow with no wildcard."};
    if (transfer->outcome == CURLE_PEER_FAILED_VERIFICATION)
        return (HttpRefusal){502, "upstream_tls",
                             "The server's certificate could not be verified, so nothing was sent; "
                             "`trust` under [egress] adds an authority."};
    return (HttpRefusal){502, NULL,
                         arena_printf(&transfer->request->arena,
                                      "No answer came from the server: %s.", cause_of(outbound))};
}

const Response *outbound_send(Outbound *outbound, Request *request)
{
    Transfer *transfer = &outbound->transfer;
    Response *response = &transfer->response;
    *transfer = (Transfer){request, .outcome = CURLE_FAILED_INIT};
    if (describe_request(outbound->curl, transfer) &&
        describe_transport(outbound->curl, outbound) &&
        curl_multi_add_handle(outbound->multi, outbound->curl) == CURLM_OK)
        run(outbound, false);
    long written = 0;
    curl_easy_getinfo(outbound->curl, CURLINFO_REQUEST_SIZE, &written);
    request->was_sent = written || transfer->has_head;
    if (!transfer->has_head) {
        request->refusal = failure_of(outbound);
        return NULL;
    }
    request->status = (int)response->status;
    if (response->length == 0)
        curl_easy_getinfo(outbound->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &response->length);
    if (response->length > 0 && !text_equal(request->method, "HEAD") &&
        is_too_large(outbound, (uint64_t)response->length))
        request->refusal = (HttpRefusal){502, NULL, request->cut_off};
    return request->refusal.status ? NULL : response;
}

/* A body that starts as gzip, zip or zlib does is held back until its start has been searched. */
static bool holds_packed_token(Outbound *outbound)
{
    Transfer *transfer = &outbound->transfer;
    Request *request = transfer->request;
    Buf *unread = &transfer->unread;
    if (transfer->is_searched || !request->echoes || !strchr("\x1fPx", *buf_text(unread)))
        return false;
    while (!transfer->done && unread->size < PACKED_START) {
        transfer->taken = transfer->settled;
        run(outbound, true);
    }
    transfer->taken = 0;
    AUTO_ARENA Arena arena = {0};
    return text_equal(vault_search(request->echoes, &arena, buf_bytes(unread)).rule,
                      "secret_value");
}

ssize_t outbound_read(Outbound *outbound, char *out, size_t room)
{
    Transfer *transfer = &outbound->transfer;
    Request *request = transfer->request;
    Buf *unread = &transfer->unread;
    if (transfer->taken && !has_body(transfer)) {
        buf_drop(unread, transfer->taken);
        transfer->taken = transfer->settled = 0;
    }
    run(outbound, true);
    take_what_waits(outbound, room);
    if (holds_packed_token(outbound)) {
        request->cut_off = "Its answer holds the key in a packed form, and was not passed on.";
        return -1;
    }
    transfer->is_searched = true;
    if (!has_body(transfer) && transfer->outcome == CURLE_OK)
        return 0;
    if (!has_body(transfer)) {
        /* A caller that has read enough hangs up. */
        if (!request->cut_off && transfer->outcome != CURLE_ABORTED_BY_CALLBACK)
            request->cut_off =
                arena_printf(&request->arena, "Its answer was cut off: %s.", cause_of(outbound));
        return -1;
    }
    size_t size = MIN(transfer->settled - transfer->taken, room);
    memcpy(out, unread->data + transfer->taken, size);
    transfer->taken += size;
    return (ssize_t)size;
}
