#include "engine/egress/vault/extract.h"

#include "engine/base/json.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/egress/vault/decode.h"
#include "engine/policy/secrets/secrets.h"

#include <fnmatch.h>
#include <unistd.h>

#define BLANKS " \t\r\n"

static void add(const SecretSource *source, Bytes value)
{
    if (!source->template ||
        !memmem(source->template, strlen(source->template), value.data, value.size))
        values_add(source->vault, value, source->what);
}

static char *trimmed(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t size = strlen(text); size && strchr(BLANKS, text[size - 1]); size--)
        text[size - 1] = '\0';
    return text;
}

/* Each line of the body, so that a part of the key is found too. OpenSSH's keys all begin alike. */
static void take_key(const SecretSource *source, const char *body, size_t size)
{
    enum { FULL_LINE = 40 };
    for (size_t at = 0, length; at < size; at += length + 1) {
        length = strspn(body + at, BASE64_DIGITS);
        if (length >= FULL_LINE && !text_starts(body + at, "b3BlbnNzaC1rZXktdjE"))
            add(source, (Bytes){body + at, length});
        at += body[at + length] == '\\';
    }
}

static void take_recognised(const SecretSource *source, const char *text)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf decoded = {0};
    SecretList secrets = secrets_find(&arena, bytes_of(text));
    VEC_EACH (secret, &secrets) {
        Bytes value = {text + secret->start, secret->size};
        if (text_equal(secret->kind, "private key")) {
            take_key(source, value.data, value.size);
            continue;
        }
        add(source, value);
        /* As a URL's password is. */
        decode_escapes(value, '%', SIZE_MAX, &decoded);
        add(source, buf_bytes(&decoded));
    }
}

/* Docker and npm keep user:password, or the password, in base64. */
static void take_encoded(const SecretSource *source, const char *value)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf decoded = {0};
    DigitRun run = {DIGITS_BASE64};
    if (!value[strspn(value, BASE64_DIGITS)] &&
        decode_next_run(bytes_of(value), SHORTEST_VALUE, &run))
        decode_run(&run, 0, &decoded);
    buf_free(&run.digits);
    const char *text = buf_text(&decoded), *colon = strchr(text, ':');
    if (!text_equal(text, text_valid(&arena, buf_bytes(&decoded))))
        return;
    add(source, bytes_of(colon ? colon + 1 : text));
    take_recognised(source, text);
}

static void take_secret(const SecretSource *source, const char *value)
{
    /* A path or a variable says where a secret is. So does a file's name, as in
     * GOOGLE_APPLICATION_CREDENTIALS=service-account.json, which .gitignore names too. */
    static Pattern place = {"^(?:~/|\\.\\.?/|file:|\\$[{(]|\\$[A-Z_]*$|"
                            "[^ ]*\\.(?:json|pem|key|crt|p8|p12|pfx|jks|keystore|txt|yml|yaml)$)"};
    bool path =
        *value == '/' && (access(value, F_OK) == 0 || !text_is_made_of(value, BASE64_DIGITS));
    /* Of a URL with a user, only the password is secret. */
    const char *scheme = strstr(value, "://");
    bool url =
        scheme && (strchr(scheme, '@') || !secrets_looks_generated(bytes_of(strrchr(value, '/'))));
    if (url || path || pattern_finds(&place, bytes_of(value)))
        return;
    add(source, bytes_of(value));
    take_encoded(source, value);
}

bool extract_is_secret(const char *name, const char *value)
{
    bool describes = fnmatch("*[_-]@(header|hasher|helper|process|source|store|backend)", name,
                             FNM_EXTMATCH | FNM_CASEFOLD) == 0;
    return secrets_is_name(name) && (!describes || secrets_looks_generated(bytes_of(value)));
}

static void take_named(const SecretSource *source, const char *name, const char *value)
{
    if (strlen(value) >= SHORTEST_VALUE &&
        (extract_is_secret(name, value) ||
         (source->all_secret && secrets_looks_generated(bytes_of(value)))))
        take_secret(source, value);
}

/* jansson has bounded the depth. */
static void take_json(const SecretSource *source, const char *name, json_t *json)
{
    const char *key;
    size_t index;
    json_t *item;
    if (json_is_string(json))
        take_named(source, name, json_string_value(json));
    json_object_foreach (json, key, item)
        take_json(source, key, item);
    json_array_foreach (json, index, item)
        take_json(source, name, item);
}

/* Without its quotes, or else without a comment. */
static const char *bare_value(char *text)
{
    text = trimmed(text);
    char *end = text[0] == '"' || text[0] == '\'' ? strchr(text + 1, text[0]) : NULL;
    if (end) {
        *end = '\0';
        return text + 1;
    }
    if ((end = strstr(text, " #")))
        *end = '\0';
    return trimmed(text);
}

/* The name ends at an equals sign, or at a colon and a blank: npm's names hold colons. */
static void take_line(const SecretSource *source, char *line)
{
    char *sign = strchr(line, '='), *colon = strstr(line, ": ");
    sign = colon && (!sign || colon < sign) ? colon : sign;
    if (!sign || !sign[strspn(sign, "=")]) {
        take_named(source, "", line);
        return;
    }
    *sign = '\0';
    char *name = strrchr(line, ':');
    take_named(source, trimmed(name ? name : line), bare_value(sign + 1));
}

static void take_netrc(const SecretSource *source, char *text)
{
    for (char *word = text; (word = strstr(word, "password"));) {
        word += strlen("password");
        size_t blanks = strspn(word, BLANKS);
        bool quoted = word[blanks] == '"';
        word += blanks + quoted;
        if (blanks)
            add(source, (Bytes){word, strcspn(word, quoted ? "\"" : BLANKS)});
    }
}

static void take_lines(const SecretSource *source, const char *path, char *text)
{
    if (!strpbrk(text, BLANKS ":") && !text[strcspn(text, "=") + strspn(strchrnul(text, '='), "=")])
        take_secret(source, text);
    for (char *rest, *line = strtok_r(text, "\r\n", &rest);
         line && source->vault->count <= MOST_VALUES; line = strtok_r(NULL, "\r\n", &rest)) {
        if (text_ends(path, "pgpass") && strchr(line, ':'))
            take_secret(source, strrchr(line, ':') + 1);
        else
            take_line(source, trimmed(line));
    }
}

void extract_variable(const SecretSource *source, const char *value, bool secret)
{
    AUTO_FREE char *copy = mem_strdup(value);
    if (secret)
        take_secret(source, trimmed(copy));
    take_recognised(source, value);
}

void extract_file(const SecretSource *source, const char *path, const char *text)
{
    AUTO_FREE char *copy = mem_strdup(text);
    AUTO_JSON json_t *json = json_loads(text, 0, NULL);
    take_recognised(source, text);
    if (json)
        take_json(source, "", json);
    else if (text_ends(path, "netrc"))
        take_netrc(source, copy);
    else if (!strstr(text, "-----BEGIN ") || !text_starts(trimmed(copy), "-----"))
        take_lines(source, path, trimmed(copy));
}
