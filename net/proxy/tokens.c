#include "net/proxy/tokens.h"

#include "engine/base/digest.h"
#include "engine/base/text.h"

#include <sodium.h>
#include <string.h>

enum { SHORTEST_HIDDEN = 8, BASE64 = sodium_base64_VARIANT_ORIGINAL };

/* A server is unlikely to store or show these, unlike any other header. */
static const char key_headers[] = "authorization x-api-key api-key apikey x-goog-api-key "
                                  "private-token job-token x-access-token x-auth-token";

bool tokens_gather(Arena *arena, Tokens *tokens, Error *error)
{
    size_t kept = 0;
    VEC_EACH (token, tokens) {
        token->value = text_trim(arena, text_or_empty(getenv(token->variable)));
        token->placeholder =
            arena_printf(arena, "cagecheck-placeholder-%s", digest_random_id(arena));
        if (strpbrk(token->value, "\r\n"))
            return error_set(error, "%s holds a line break; set it to the token alone",
                             token->variable);
        if (*token->value)
            tokens->items[kept++] = *token;
    }
    tokens->len = kept;
    return true;
}

/* The real token if the text is a placeholder, and otherwise the text itself. */
static const char *redeem(const Tokens *tokens, Request *request, const char *text)
{
    VEC_EACH (held, tokens) {
        if (!text_equal(text, held->placeholder))
            continue;
        if (!hosts_token_goes(held, request->host))
            request_refuse(request, "token_misuse",
                           "$%s is not for this host; `token` under [egress] names its hosts.",
                           held->variable);
        else if (!request->secure)
            request_refuse(request, "token_misuse", "$%s is sent only over https.", held->variable);
        else
            return held->value;
    }
    return text;
}

static const char *redeem_basic(const Tokens *tokens, Request *request, const char *encoded)
{
    size_t size = strlen(encoded);
    char *password = arena_alloc(&request->arena, size + 1);
    int fault =
        sodium_base642bin((unsigned char *)password, size, encoded, size, NULL, NULL, NULL, BASE64);
    const char *user = strsep(&password, ":");
    if (fault || !password)
        return encoded;
    const char *real_user = redeem(tokens, request, user);
    const char *real_password = redeem(tokens, request, password);
    if (real_user == user && real_password == password)
        return encoded;
    const char *pair = arena_printf(&request->arena, "%s:%s", real_user, real_password);
    size = sodium_base64_ENCODED_LEN(strlen(pair), BASE64);
    return sodium_bin2base64(arena_alloc(&request->arena, size), size, (const unsigned char *)pair,
                             strlen(pair), BASE64);
}

static void hide(Request *request, const char *text)
{
    if (strlen(text) >= SHORTEST_HIDDEN && !strings_contain(&request->hidden, text))
        VEC_PUSH(&request->arena, &request->hidden, text);
}

bool tokens_put_in(const Tokens *tokens, Request *request)
{
    /* A server may show later what it was sent earlier. */
    VEC_EACH (held, tokens)
        if (hosts_token_goes(held, request->host))
            hide(request, held->value);
    VEC_EACH (header, &request->headers) {
        if (!header_is_among(header->name, key_headers))
            continue;
        /* The value is a credential, alone or after its scheme. */
        const char *value = text_trim(&request->arena, header->value);
        const char *blank = strrchr(value, ' '), *credential = blank ? blank + 1 : value;
        const char *real = redeem(tokens, request, credential);
        if (real == credential && strncasecmp(value, "Basic ", strlen("Basic ")) == 0)
            real = redeem_basic(tokens, request, credential);
        if (real == credential)
            continue;
        header->value =
            arena_printf(&request->arena, "%.*s%s", (int)(credential - value), value, real);
        hide(request, real);
    }
    return !request->refusal.status;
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
    return settled;
}
