#include "net/http.h"

#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "engine/explain/advice.h"

#include <arpa/inet.h>
#include <poll.h>

enum {
    MOST_TRIES = 3,
    FIRST_PAUSE_MS = 500,
    LONGEST_PAUSE_S = 20,
    PATIENCES_IN_ALL = 10,
    BODY_LIMIT = 16 * 1024 * 1024,
    REFUSAL_LIMIT = 64 * 1024,
    QUOTE_LIMIT = 300,
};

typedef struct {
    Http *http;
    HttpSink *sink;
    void *context;
    Error *error;
    Buf *refusal; /* the body of a response that is no success */

    long status;
    size_t received;
    int64_t heard_ms;
    bool ended_by_sink;
    char cause[CURL_ERROR_SIZE];
} Exchange;

/* libcurl itself resolves "localhost" to loopback, and never asks a resolver. */
static bool is_loopback(const char *host)
{
    struct in_addr address;
    return strcasecmp(host, "localhost") == 0 || text_equal(host, "[::1]") ||
           (inet_pton(AF_INET, host, &address) == 1 &&
            ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

/* With libcurl's own parser, so that the host that is judged is the one that is reached. */
bool http_open(Http *http, Error *error)
{
    CURLU *url = mem_require(curl_url());
    AUTO_FREE char *scheme = NULL, *host = NULL; /* libcurl is given no allocator of its own */
    bool parsed = curl_url_set(url, CURLUPART_URL, http->address, 0) == CURLUE_OK &&
                  curl_url_get(url, CURLUPART_SCHEME, &scheme, 0) == CURLUE_OK &&
                  curl_url_get(url, CURLUPART_HOST, &host, 0) == CURLUE_OK;
    curl_url_cleanup(url);
    if (!parsed || !text_is_among(scheme, "http https"))
        return error_set(error, "%s is not an http or https address; correct " SERVICE_ADDRESS,
                         http->address);
    http->loopback = is_loopback(host);
    http->key = http->keys.of[service_kind(http->address)];
    if (text_equal(scheme, "http") && http->key && !http->loopback)
        return error_set(error,
                         "nothing was sent: plain http would show the key to the network; use an "
                         "https address in place of %s, or unset " SERVICE_OTHER_KEY,
                         http->address);
    http->curl = curl_easy_init();
    return http->curl || error_set(error, "libcurl could not start");
}

static size_t on_data(const char *data, size_t one, size_t size, void *context)
{
    (void)one;
    Exchange *exchange = context;
    curl_easy_getinfo(exchange->http->curl, CURLINFO_RESPONSE_CODE, &exchange->status);
    exchange->received += size;
    bool is_refusal = exchange->status / 100 != 2;
    bool fits = exchange->received <= (is_refusal ? REFUSAL_LIMIT : BODY_LIMIT);
    if (is_refusal)
        buf_add(exchange->refusal, data, size);
    else if (fits)
        exchange->ended_by_sink =
            !exchange->sink(exchange->context, (Bytes){data, size}, exchange->error);
    else
        error_set(exchange->error, "%s sent more than 16 MB, so the request was ended",
                  exchange->http->address);
    /* Afterwards, since time spent waiting for our own reader is no silence of the service. */
    exchange->heard_ms = clock_ms();
    return fits && !exchange->ended_by_sink ? size : 0;
}

static int on_tick(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)a, (void)b, (void)c, (void)d;
    const Exchange *exchange = context;
    return clock_ms() - exchange->heard_ms >= (int64_t)exchange->http->patience * 1000;
}

static CURLcode perform(Exchange *exchange, const char *path, const char *body)
{
    const Http *http = exchange->http;
    CURL *curl = http->curl;
    AUTO_FREE char *url = mem_printf("%s%s", http->address, path);
    struct curl_slist *headers = mem_require(curl_slist_append(NULL, "Expect:"));
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    if (body) {
        headers = mem_require(curl_slist_append(headers, "Content-Type: application/json"));
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    }
    if (http->key) {
        AUTO_FREE char *header = mem_printf("Authorization: Bearer %s", http->key);
        headers = mem_require(curl_slist_append(headers, header));
    }
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "cagecheck");
    /* A proxy from the environment would take a local request, and its key, off this machine. */
    if (http->loopback)
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    const char *authorities = text_or_null(getenv("SSL_CERT_FILE"));
    if (authorities)
        curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)http->patience * PATIENCES_IN_ALL);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_tick);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, exchange);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, exchange->cause);

    exchange->heard_ms = clock_ms();
    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &exchange->status);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    curl_slist_free_all(headers);
    return code;
}

const char *http_error_words(const json_t *body)
{
    const json_t *inner = json_object_get(body, "error");
    const json_t *places[] = {json_object_get(inner, "message"), inner,
                              json_object_get(body, "message"), json_object_get(body, "detail")};
    for (size_t i = 0; i < ARRAY_LEN(places); i++)
        if (json_string_length(places[i]))
            return json_string_value(places[i]);
    return NULL;
}

static const char *way_out(Arena *arena, const Exchange *exchange)
{
    long status = exchange->status;
    if (status / 100 == 3)
        return "no redirect is followed, so set " SERVICE_ADDRESS " to the final address";
    if (status == 401 || status == 403)
        return arena_printf(arena, "%s key in %s", exchange->http->key ? "check the" : "put its",
                            service_key_variable(service_kind(exchange->http->address)));
    if (status == 429)
        return "it is limiting requests, so try again later";
    if (status >= 500)
        return "the fault is the service's, so try again later";
    return "check the model's name, and " SERVICE_ADDRESS ", which usually ends in /v1";
}

/* The key is taken out before the words are cut short, which could leave a part of it. */
static bool refused(const Exchange *exchange, int tries, curl_off_t asked_pause)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_JSON json_t *body = json_loads(buf_text(exchange->refusal), 0, NULL);
    const char *words = http_error_words(body);
    if (words)
        words = arena_printf(&arena, " (\"%.*s\")", QUOTE_LIMIT,
                             service_mask_keys(&arena, words, &exchange->http->keys));
    const char *more = tries > 1 ? arena_printf(&arena, " after %d tries", tries) : "";
    if (asked_pause > LONGEST_PAUSE_S)
        more = arena_printf(&arena, " and asks for a pause of %lld s", (long long)asked_pause);
    return error_set(exchange->error, "%s answered %ld%s%s; %s", exchange->http->address,
                     exchange->status, text_or_empty(words), more, way_out(&arena, exchange));
}

static bool broke(const Exchange *exchange, CURLcode code)
{
    const Http *http = exchange->http;
    Error *error = exchange->error;
    const char *cause = *exchange->cause ? exchange->cause : curl_easy_strerror(code);
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return error_set(error, "%s sent nothing for %d s; try again, or raise " SERVICE_PATIENCE,
                         http->address, http->patience);
    if (code == CURLE_OPERATION_TIMEDOUT && exchange->status)
        return error_set(error, "%s had not finished after %d s; raise " SERVICE_PATIENCE,
                         http->address, http->patience * PATIENCES_IN_ALL);
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        return error_set(error,
                         "nothing was sent: the certificate of %s could not be verified (%s); "
                         "SSL_CERT_FILE can name your own authority",
                         http->address, cause);
    if (exchange->status)
        return error_set(error, "the answer was cut off (%s); try again", cause);
    return error_set(error, "cannot reach %s (%s); check " SERVICE_ADDRESS ", and that it is up",
                     http->address, cause);
}

/* OpenAI names the field that it refuses. Gateways pass on only the name of the one to use. */
static bool names_newer_limit(const Buf *refusal)
{
    AUTO_JSON json_t *body = json_loads(buf_text(refusal), 0, NULL);
    return text_equal(json_text_at(json_object_get(body, "error"), "param"), "max_tokens") ||
           strstr(buf_text(refusal), "max_completion_tokens");
}

/* Only a refusal is tried again, so the sink never sees the start of a second answer. */
bool http_request(Http *http, const char *path, const char *body, HttpSink *sink, void *context,
                  Error *error)
{
    for (int tries = 1;; tries++) {
        AUTO_BUF Buf refusal = {0};
        Exchange exchange = {http, sink, context, error, &refusal};
        CURLcode code = perform(&exchange, path, body);
        if (error->message)
            return false;
        long status = exchange.status;
        if (status < 300)
            return (code == CURLE_OK && status >= 200) || exchange.ended_by_sink ||
                   broke(&exchange, code);
        http->wants_newer_limit = status / 100 == 4 && names_newer_limit(&refusal);
        curl_off_t asked_pause = 0;
        curl_easy_getinfo(http->curl, CURLINFO_RETRY_AFTER, &asked_pause);
        bool may_pass = status == 429 || status == 500 || (status >= 502 && status <= 504);
        if (!may_pass || tries == MOST_TRIES || asked_pause > LONGEST_PAUSE_S)
            return refused(&exchange, tries, asked_pause);
        int pause_ms = asked_pause > 0 ? (int)asked_pause * 1000 : FIRST_PAUSE_MS * tries;
        AUTO_FREE char *why =
            mem_printf("the service answered %ld; trying again in %g s", status, pause_ms / 1000.0);
        advice_tell(&http->keys, CHAT_WAITS, why);
        poll(NULL, 0, pause_ms);
    }
}
