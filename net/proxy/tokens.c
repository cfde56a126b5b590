#include "net/proxy/tokens.h"

#include "engine/base/line.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/egress/placeholders.h"

#include <pthread.h>
#include <sodium.h>
#include <string.h>
#include <sys/param.h>

enum { SHORTEST_HIDDEN = 4, REDIRECTS_KEPT = 64, BASE64 = sodium_base64_VARIANT_ORIGINAL };

#define NEVER_ESCAPED NAME_LETTERS "-."

/* A server is unlikely to store or show these, unlike any other header. */
static const char key_headers[] = "authorization x-api-key api-key apikey x-goog-api-key "
                                  "private-token job-token x-access-token x-auth-token";

bool tokens_gather(Arena *arena, Tokens *tokens, Error *error)
{
    size_t kept = 0;
    VEC_EACH (token, tokens) {
        token->value = text_trim(arena, text_or_empty(getenv(token->variable)));
        token->placeholder = placeholders_named(arena, token->variable);
        if (strpbrk(token->value, "\r\n"))
            return error_set(error, "%s holds a line break; set it to the token alone",
                             token->variable);
        if (*token->value)
            tokens->items[kept++] = *token;
    }
    tokens->len = kept;
    return true;
}

static char *base64_of(Arena *arena, const char *text)
{
    size_t size = sodium_base64_ENCODED_LEN(strlen(text), BASE64);
    return sodium_bin2base64(arena_alloc(arena, size), size, (const unsigned char *)text,
                             strlen(text), BASE64);
}

/* `kept` are the signs that stay as they are. */
static const char *for_url(Arena *arena, const char *value, const char *kept)
{
    AUTO_BUF Buf out = {0};
    for (const char *at = value; *at; at++)
        buf_printf(&out, strchr(NAME_LETTERS "-.~", *at) || strchr(kept, *at) ? "%c" : "%%%02X",
                   (unsigned char)*at);
    return arena_strdup(arena, buf_text(&out));
}

static const char *for_json(Arena *arena, const char *value)
{
    Bytes text = text_replace(arena, bytes_of(value), bytes_of("\\"), "\\\\");
    text = text_replace(arena, text, bytes_of("\n"), "\\n");
    return text_replace(arena, text, bytes_of("\""), "\\\"").data;
}

void tokens_prepare(Arena *arena, Tokens *tokens)
{
    VEC_EACH (token, tokens) {
        const char *value = token->value;
        token->in_json = for_json(arena, value);
        token->in_url = for_url(arena, value, ":");
        const char *in_urls[] = {value, for_url(arena, value, ""), token->in_url,
                                 for_url(arena, value, "/")};
        for (size_t at = 0; at < ARRAY_LEN(in_urls); at++)
            strings_add_once(arena, &token->url_forms, in_urls[at]);
        strings_add_all(arena, &token->forms, &token->url_forms);
        /* The digits of base64 that the value alone decides, after 0, 1 and 2 other bytes. */
        for (int before = 0; before < 3 && strlen(value) >= 2 * SHORTEST_HIDDEN; before++) {
            char *digits = base64_of(arena, arena_printf(arena, "%*s%s", before, "", value));
            digits[((size_t)before + strlen(value)) * 4 / 3] = '\0';
            VEC_PUSH(arena, &token->forms, digits + (before ? before + 1 : 0));
        }
    }
}

static bool may_go(const Proxy *proxy, const HostToken *held, Request *request)
{
    if (!hosts_token_goes(held, request->host))
        return request_refuse(request, "token_misuse", "$%s is not for this host%s.",
                              held->variable,
                              proxy->is_granted ? "" : "; `token` under [egress] names its hosts");
    return request->secure || (proxy->is_granted && host_is_loopback(request->host.name)) ||
           request_refuse(request, "token_misuse", "$%s is sent only over https.", held->variable);
}

static const char *swapped(Arena *arena, const char *text, const HostToken *held, const char *value)
{
    return text_replace(arena, bytes_of(text), bytes_of(held->placeholder), value).data;
}

/* USER:PASSWORD, if this header's value is Basic's; else NULL. */
static const char *pair_in(Arena *arena, const char *value)
{
    if (strncasecmp(value, "Basic ", strlen("Basic ")) != 0)
        return NULL;
    const char *encoded = text_trim(arena, value + strlen("Basic "));
    size_t size = strlen(encoded);
    char *pair = arena_alloc(arena, size + 1);
    int fault =
        sodium_base642bin((unsigned char *)pair, size, encoded, size, NULL, NULL, NULL, BASE64);
    return fault || !strchr(pair, ':') ? NULL : pair;
}

static void hide(Request *request, const char *text)
{
    if (strlen(text) >= SHORTEST_HIDDEN)
        strings_add_once(&request->arena, &request->hidden, text);
}

/* An agent's must be the whole credential: alone, after its scheme, or one half of a pair. */
static bool is_credential(const Header *header, const char *pair, const char *placeholder)
{
    const char *text = pair ? pair : header->value, *start = strstr(text, placeholder);
    const char *end = start + strlen(placeholder);
    return header_is_among(header->name, key_headers) &&
           (start == text || start[-1] == (pair ? ':' : ' ')) &&
           (!end[strspn(end, " \t")] || (pair && *end == ':'));
}

static void put_in_header(const Proxy *proxy, const HostToken *held, Request *request,
                          Header *header)
{
    Arena *arena = &request->arena;
    const char *pair = pair_in(arena, header->value), *text = pair ? pair : header->value;
    if (!strstr(text, held->placeholder) ||
        !(proxy->is_granted || is_credential(header, pair, held->placeholder)) ||
        !may_go(proxy, held, request))
        return;
    if (strpbrk(held->value, "\r\n")) {
        request_refuse(request, "unscannable", "$%s holds a line break, which no header can.",
                       held->variable);
        return;
    }
    text = swapped(arena, text, held, held->value);
    header->value = pair ? arena_printf(arena, "Basic %s", base64_of(arena, text)) : text;
    if (pair)
        hide(request, header->value + strlen("Basic "));
}

/* Elsewhere in a body, the host might publish the key. */
static void put_in_body(const Proxy *proxy, const HostToken *held, Request *request)
{
    enum { LONGEST_LEAD = 64 };
    static Pattern field = {"(?i)(?:key|token|secret|pass|auth|credential)\\w*+(?:\" ?: ?\"|=)$"};
    AUTO_BUF Buf body = {0};
    Bytes rest = buf_bytes(&request->body);
    size_t size = strlen(held->placeholder);
    for (const char *at; (at = memmem(rest.data, rest.size, held->placeholder, size));) {
        size_t before = (size_t)(at - rest.data), lead = MIN(before, LONGEST_LEAD);
        buf_add(&body, rest.data, before);
        if (!pattern_finds(&field, (Bytes){at - lead, lead}) || !may_go(proxy, held, request))
            buf_add_text(&body, held->placeholder);
        else
            buf_add_text(&body, at[-1] == '=' ? held->in_url : held->in_json);
        rest = line_skip(rest, before + size);
    }
    if (!body.size)
        return;
    buf_add(&body, rest.data, rest.size);
    buf_resize(&request->body, 0);
    buf_add(&request->body, body.data, body.size);
}

bool tokens_put_in(const Proxy *proxy, const Tokens *tokens, Request *request)
{
    VEC_EACH (held, tokens) {
        VEC_EACH (header, &request->headers)
            put_in_header(proxy, held, request, header);
        if (!hosts_token_goes(held, request->host))
            continue;
        /* A server may show later what it was sent earlier. */
        VEC_EACH (form, &held->forms)
            hide(request, *form);
        request->echoes = proxy->echoes;
        if (!proxy->is_granted)
            continue;
        VEC_PUSH(&request->arena, &request->lent, *held);
        if (strstr(request->target, held->placeholder) && may_go(proxy, held, request))
            request->target = swapped(&request->arena, request->target, held, held->in_url);
        put_in_body(proxy, held, request);
    }
    return !request->refusal.status;
}

Bytes tokens_named(const Tokens *tokens, Request *request, Bytes text)
{
    VEC_EACH (held, tokens)
        if (hosts_token_goes(held, request->host))
            text = text_replace(&request->arena, text, bytes_of(held->placeholder),
                                arena_printf(&request->arena, "${%s}", held->variable));
    return text;
}

const char *tokens_named_in_header(const Tokens *tokens, Request *request, const char *value)
{
    const char *pair = pair_in(&request->arena, value);
    const char *named = tokens_named(tokens, request, bytes_of(pair ? pair : value)).data;
    if (pair)
        return text_equal(named, pair) ? value : arena_printf(&request->arena, "Basic %s", named);
    return named;
}

/* The newest hosts to which a token's host has sent a client on, by name and port. */
static char *redirects[REDIRECTS_KEPT];
static size_t redirect_count;
static pthread_mutex_t redirects_lock = PTHREAD_MUTEX_INITIALIZER;

void tokens_note_redirect(Request *request, const Headers *answer)
{
    static Pattern url = {"(?i)^(?:http(s?):)?//([^/?#]+)"};
    Bytes location = bytes_of(text_or_empty(headers_find(answer, "Location")));
    PatternMatch match;
    Host host;
    if (!request->echoes || request->status / 100 != 3 || !pattern_take(&url, &location, &match) ||
        !host_read(&request->arena, arena_text(&request->arena, match.group[2]), &host))
        return;
    bool secure = *match.group[0].data == '/' ? request->secure : match.group[1].size;
    host.port = host.port ? host.port : secure ? HTTPS_PORT : HTTP_PORT;
    pthread_mutex_lock(&redirects_lock);
    char **slot = &redirects[redirect_count++ % REDIRECTS_KEPT];
    free(*slot);
    *slot = mem_strdup(host_spell(&request->arena, host));
    pthread_mutex_unlock(&redirects_lock);
}

static bool follows_redirect(Request *request)
{
    const char *host = host_spell(&request->arena, request->host);
    pthread_mutex_lock(&redirects_lock);
    bool follows = strings_contain(
        &(Strings){(const char **)redirects, MIN(redirect_count, REDIRECTS_KEPT)}, host);
    pthread_mutex_unlock(&redirects_lock);
    return follows;
}

void tokens_drop_after_redirect(const Tokens *tokens, Request *request)
{
    Headers *headers = &request->headers;
    VEC_EACH (held, tokens) {
        if (hosts_token_goes(held, request->host) || !follows_redirect(request))
            continue;
        if (strstr(request->target, held->placeholder)) {
            request->dropped = held->variable;
            request->target = swapped(&request->arena, request->target, held, "");
        }
        size_t kept = 0;
        VEC_EACH (header, headers) {
            const char *pair = pair_in(&request->arena, header->value);
            if (strstr(pair ? pair : header->value, held->placeholder))
                request->dropped = held->variable;
            else
                headers->items[kept++] = *header;
        }
        headers->len = kept;
    }
}

char *tokens_hide_in_header(Request *request, Bytes line)
{
    static Pattern link = {"(?i)^(?:location|link):"};
    Arena *arena = &request->arena;
    VEC_EACH (held, &request->lent)
        VEC_EACH (form, &held->url_forms)
            if (strlen(*form) >= 2 * SHORTEST_HIDDEN && pattern_finds(&link, line))
                line = text_replace(arena, line, bytes_of(*form), held->placeholder);
    char *text = arena_copy(arena, line.data, line.size);
    tokens_hide(&request->hidden, text, line.size);
    return text;
}

/* How much of `rest` spells this sign: as a URL, JSON, HTML or base64 for URLs has it, or else as
 * it is. 0 if none does, and more than there is if that cannot be told yet. */
static size_t size_of_sign(unsigned char sign, Bytes rest)
{
    static const char *const named[UCHAR_MAX + 1] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&apos;",
        ['\n'] = "\\n",  [' '] = "+",    ['+'] = "-",    ['/'] = "_"};
    char spelled[64];
    snprintf(spelled, sizeof spelled,
             "%%%1$02x\t\\u%1$04x\t\\x%1$02x\t&#x%1$x;\t&#%1$d;\t&#%1$03d;\t\\%1$c\t%2$s\t%1$c",
             sign, text_or_empty(named[sign]));
    for (char *others = spelled, *one; (one = strsep(&others, "\t"));)
        if (*one && strncasecmp(one, rest.data, MIN(strlen(one), rest.size)) == 0)
            return strlen(one);
    return 0;
}

/* The same for a whole text. */
static size_t size_of_text(const char *text, Bytes bytes)
{
    size_t at = 0;
    for (size_t size; *text && at < bytes.size; text++, at += size)
        if (!(size = strchr(NEVER_ESCAPED, *text)
                         ? bytes.data[at] == *text
                         : size_of_sign((unsigned char)*text, line_skip(bytes, at))))
            return 0;
    return *text ? bytes.size + 1 : at;
}

/* Servers differ in which signs they escape, and how. Returns how many bytes are settled. */
static size_t hide_escaped(const char *text, char *bytes, size_t size)
{
    text += strcspn(text, NEVER_ESCAPED);
    size_t lead = strspn(text, NEVER_ESCAPED);
    if (!text[lead] || strlen(text) < SHORTEST_HIDDEN)
        return size;
    for (char *at = bytes, *end = bytes + size; (at = memmem(at, (size_t)(end - at), text, lead));
         at++) {
        size_t length = size_of_text(text, (Bytes){at, (size_t)(end - at)});
        if (length > (size_t)(end - at))
            return (size_t)(at - bytes);
        memset(at, '*', length);
    }
    return size;
}

size_t tokens_hide(const Strings *hidden, char *bytes, size_t size)
{
    size_t settled = size;
    VEC_EACH (text, hidden) {
        size_t length = strlen(*text);
        for (char *at = bytes; (at = memmem(at, (size_t)(bytes + size - at), *text, length));
             at += length)
            memset(at, '*', length);
        for (size_t start = size < length ? 0 : size - length + 1; start < settled; start++)
            if (memcmp(bytes + start, *text, size - start) == 0)
                settled = start;
    }
    VEC_EACH (text, hidden) {
        size_t told = hide_escaped(*text, bytes, size);
        settled = MIN(settled, told);
    }
    return settled;
}
