/* Finds and masks credentials. One pass looks up each three bytes in a table of the literals that
 * a credential or its name starts with; a pattern is compiled and tried only where one stands. */
#include "engine/secrets/secrets.h"

#include "engine/base/text.h"
#include "engine/secrets/key_block.h"
#include "engine/secrets/looks.h"
#include "engine/secrets/pattern.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>
#include <strings.h>

/* Its low byte is zero, so the product does not depend on the fourth byte of a word. */
#define SLOT_FACTOR 0x9e377900U

enum { SLOT_BITS = 13, LONGEST_NAME = 80, MOST_PASSES = 8, LONGEST_CHANCE_LITERAL = 5 };

typedef enum {
    FORM_TOKEN,    /* the prefix says enough */
    FORM_MIXED,    /* ordinary names have such a prefix too */
    FORM_URL,      /* the password of user:password@host */
    FORM_PASSWORD, /* its place in a command line or a connection string marks it */
    FORM_KEY,      /* a BEGIN line */
    FORM_ASSIGNED, /* the literal is part of a name, in any letter case */
} Form;

typedef struct {
    const char *literal; /* three bytes at least */
    const char *kind;
    Form form;
    Pattern pattern; /* fails early or runs to the end of a word, so no byte is read often */
} Shape;

#define ALNUM "[A-Za-z0-9]"
#define URLSAFE "[A-Za-z0-9_-]"
/* Not in the middle of a word, where the letter of \n and the digits of %20 are no word. */
#define START "(?:(?<!" URLSAFE ")|(?<=\\\\[nrt]|%[0-9A-F]{2}))"
#define WORD_START "(?:(?<!" ALNUM ")|(?<=\\\\[nrt]|%[0-9A-F]{2}))"
#define AWS_KEY "A[KS]IA[A-Z0-9]{16}(?![A-Z0-9])"
/* Between two words of a command, as a line or as a list. */
#define GAP "(?: {1,8}+['\"]?|['\"], ?['\"])"
#define PASSWORD "(?![-/~])([^\\s'\"\\\\;&,()]{8,128}+)(?![^\\s'\"\\\\;&])"

static const char private_key[] = "private key", assigned[] = "secret";

static Shape shapes[] = {
    {"ghp_", "GitHub token", FORM_TOKEN, {"ghp_" ALNUM "{30,}+"}},
    {"gho_", "GitHub token", FORM_TOKEN, {"gho_" ALNUM "{30,}+"}},
    {"ghu_", "GitHub token", FORM_TOKEN, {"ghu_" ALNUM "{30,}+"}},
    {"ghs_", "GitHub token", FORM_TOKEN, {"ghs_" ALNUM "{30,}+"}},
    {"ghr_", "GitHub token", FORM_TOKEN, {"ghr_" ALNUM "{30,}+"}},
    {"github_pat_", "GitHub token", FORM_MIXED, {"github_pat_\\w{40,}+"}},
    {"glpat-", "GitLab token", FORM_TOKEN, {"glpat-" URLSAFE "{20,}+"}},
    {"AKIA", "AWS access key", FORM_TOKEN, {WORD_START AWS_KEY}},
    {"ASIA", "AWS access key", FORM_TOKEN, {WORD_START "(?=[A-Z]{4,19}[0-9])" AWS_KEY}},
    {"sk-ant-", "Anthropic key", FORM_MIXED, {"sk-ant-" URLSAFE "{32,}+"}},
    {"sk-",
     "OpenAI key",
     FORM_MIXED,
     {WORD_START "sk-(?:[a-z0-9]{2,8}-){0,2}(?:(?<=proj-|acct-|admin-)" URLSAFE "{32}|" ALNUM
                 "{20})" URLSAFE "*+"}},
    {"sk_live_", "Stripe key", FORM_TOKEN, {WORD_START "sk_live_" ALNUM "{20,}+"}},
    {"sk_test_", "Stripe key", FORM_MIXED, {WORD_START "sk_test_" ALNUM "{20,}+"}},
    {"rk_live_", "Stripe key", FORM_TOKEN, {WORD_START "rk_live_" ALNUM "{20,}+"}},
    {"whsec_", "Stripe key", FORM_TOKEN, {"whsec_" ALNUM "{24,}+"}},
    {"AIza", "Google key", FORM_TOKEN, {WORD_START "AIza" URLSAFE "{35,}+"}},
    {"GOCSPX-", "Google secret", FORM_TOKEN, {"GOCSPX-" URLSAFE "{24,}+"}},
    {"ya29.", "Google token", FORM_MIXED, {"ya29\\.[\\w.-]{40,}+"}},
    {"xox", "Slack token", FORM_TOKEN, {"xox[abeprs]-[0-9][A-Za-z0-9-]{20,}+"}},
    {"xapp-", "Slack token", FORM_TOKEN, {"xapp-[0-9]-[A-Za-z0-9-]{20,}+"}},
    {"slack.com/services/",
     "Slack webhook",
     FORM_TOKEN,
     {"slack\\.com/services/T\\w{6,14}/B\\w{6,14}/(" ALNUM "{20,}+)"}},
    {"/api/webhooks/", "Discord webhook", FORM_MIXED, {"/api/webhooks/\\d{16,22}/([\\w-]{50,}+)"}},
    {":AA", "Telegram token", FORM_MIXED, {"(?<=\\d{8}):(AA" URLSAFE "{32,}+)"}},
    {"hf_", "Hugging Face token", FORM_MIXED, {WORD_START "hf_" ALNUM "{30,}+"}},
    {"gsk_", "Groq key", FORM_TOKEN, {"gsk_" ALNUM "{40,}+"}},
    {"xai-", "xAI key", FORM_TOKEN, {"xai-" ALNUM "{40,}+"}},
    {"pplx-", "Perplexity key", FORM_TOKEN, {"pplx-" ALNUM "{40,}+"}},
    {"r8_", "Replicate token", FORM_MIXED, {WORD_START "r8_" ALNUM "{35,}+"}},
    {"npm_", "npm token", FORM_MIXED, {"npm_" ALNUM "{36,}+"}},
    {"pypi-AgE", "PyPI token", FORM_TOKEN, {"pypi-AgE" URLSAFE "{50,}+"}},
    {"dckr_pat_", "Docker token", FORM_TOKEN, {"dckr_pat_" URLSAFE "{24,}+"}},
    {"SG.", "SendGrid key", FORM_MIXED, {"SG\\." URLSAFE "{22}\\." URLSAFE "{40,}+"}},
    {"dop_v1_", "DigitalOcean token", FORM_TOKEN, {"dop_v1_[0-9a-f]{64}"}},
    {"shpat_", "Shopify token", FORM_TOKEN, {"shpat_[0-9a-f]{32}"}},
    {"dapi", "Databricks token", FORM_TOKEN, {WORD_START "dapi[0-9a-f]{32}"}},
    {"hvs.", "Vault token", FORM_MIXED, {WORD_START "hvs\\." ALNUM "{16}" URLSAFE "{8,}+"}},
    {"lin_api_", "Linear key", FORM_TOKEN, {"lin_api_" ALNUM "{40,}+"}},
    {"ATATT3", "Atlassian token", FORM_TOKEN, {"ATATT3[\\w=-]{100,}+"}},
    {"AGE-SECRET-KEY-1", "age key", FORM_TOKEN, {"AGE-SECRET-KEY-1[A-Z0-9]{58}"}},
    {"eyJ",
     "JSON web token",
     FORM_TOKEN,
     {START "eyJ" URLSAFE "{8,}+\\.eyJ" URLSAFE "{4,}+\\." URLSAFE "{16,}+"}},
    {"Bearer ", "bearer token", FORM_MIXED, {"Bearer ((?=[\\w-]{20})[\\w.~+/-]++=*+)"}},
    {"://",
     "password",
     FORM_URL,
     {"://[^\\s/:@'\"\\\\]*+:([^\\s/@'\"\\\\]++(?:@[^\\s/@'\"\\\\,;]++(?=@)){0,4})@[\\w\\[{$%]"}},
    {"uthorization",
     "password",
     FORM_MIXED,
     {"uthorization[]'\" :=,]{1,8}+(?:Basic|[Tt]oken) ([\\w+/-]{16,}+=*+)"}},
    {"--pass",
     "password",
     FORM_PASSWORD,
     {"--pass(?:word|wd|phrase)?(?:=['\"]?|" GAP ")" PASSWORD}},
    {"password=", "password", FORM_PASSWORD, {"(?i)password=(?![\\w.]++\\[)" PASSWORD}},
    {"pwd=", "password", FORM_PASSWORD, {"(?i)pwd=(?![\\w.]++\\[)" PASSWORD}},
    {"sshpass", "password", FORM_PASSWORD, {"sshpass" GAP "-p" GAP "?" PASSWORD}},
    {"mysql", "password", FORM_PASSWORD, {"mysql(?:(?!mysql).){0,200}?[ '\"]-p['\"]?" PASSWORD}},
    {"curl",
     "password",
     FORM_PASSWORD,
     {"curl(?:(?!curl).){0,200}?[ '\"](?:-u|--user)" GAP "[\\w.@-]{1,64}+:" PASSWORD}},
    {"-BEGIN ", private_key, FORM_KEY, {"-BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}"}},
    {"key", assigned, FORM_ASSIGNED},
    {"token", assigned, FORM_ASSIGNED},
    {"secret", assigned, FORM_ASSIGNED},
    {"pass", assigned, FORM_ASSIGNED},
    {"pwd", assigned, FORM_ASSIGNED},
    {"auth", assigned, FORM_ASSIGNED},
    {"cred", assigned, FORM_ASSIGNED},
};

/* What follows a name: name = "value", "name": "value", name: str = "value", ("NAME", "value"),
 * and the bare NAME=value or name: value of a listing. */
static Pattern assignment = {"(?:\\\\?['\"]\\]?)?[ \\t]{0,40}+(?|"
                             "(?:: ?[\\w\\[\\]]{1,20} ?=|:=|==?|:|(?<=[A-Z]{3}['\"]),)[ "
                             "\\t]{0,40}+(?:\\(\\s{0,40}+)?[bru]?\\\\?"
                             "['\"]([^\\s'\"\\\\{}]{16,}+)\\\\?['\"]|"
                             "(?:= ?|: )([\\w+/-]{16,}+=*+)(?![\\w(.\\[]))"};

/* What follows an option's name, besides those: --name value. */
static Pattern option_value = {GAP "([\\w+/-]{16,}+=*+)(?![\\w(.\\[])"};

/* The shapes that may start with bytes that hash to one slot are a chain, in the table's order. A
 * link is a shape's index plus one, and 0 ends the chain. */
static uint8_t slots[1 << SLOT_BITS];
static struct {
    uint8_t next, size;
    bool sure;
} links[ARRAY_LEN(shapes) + 1];
_Static_assert(ARRAY_LEN(shapes) < UINT8_MAX, "a link is one byte");

/* Of the first three of four bytes, in any letter case. */
static size_t slot_of(const char *at)
{
    uint32_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return (bytes | 0x202020) * SLOT_FACTOR >> (32 - SLOT_BITS);
}

/* Servers hand out web tokens and bearer tokens, and samples and tests are full of passwords. */
static bool is_sure(const Shape *shape)
{
    return shape->form != FORM_ASSIGNED && !text_equal(shape->kind, "password") &&
           !text_equal(shape->kind, "bearer token") && !text_equal(shape->kind, "JSON web token");
}

static void fill_slots(void)
{
    for (uint8_t link = ARRAY_LEN(shapes); link; link--) {
        const Shape *shape = &shapes[link - 1];
        uint8_t *slot = &slots[slot_of(shape->literal)];
        links[link].next = *slot;
        links[link].size = (uint8_t)strlen(shape->literal);
        links[link].sure = is_sure(shape);
        *slot = link;
    }
}

typedef struct {
    Arena *arena;
    Bytes bytes;
    bool only_sure;
    SecretList found;
    size_t names_read;  /* no name or value before this is judged again */
    size_t shapes_read; /* nor is any other shape */
} Search;

static size_t end_of(const Search *search, Bytes value)
{
    return (size_t)(value.data - search->bytes.data) + value.size;
}

/* A credential found inside an assigned value keeps the wider span and gives it its kind. */
static void add(Search *search, Bytes value, const char *kind)
{
    size_t end = end_of(search, value), start = end - value.size;
    Secret *last = search->found.len ? &search->found.items[search->found.len - 1] : NULL;
    if (!last || start >= last->start + last->size) {
        VEC_PUSH(search->arena, &search->found, (Secret){start, value.size, kind});
        return;
    }
    if (end > last->start + last->size)
        last->size = end - last->start;
    if (last->kind == assigned && kind != private_key)
        last->kind = kind;
}

/* Fails closed: what PCRE2 gave up on counts as a secret, to the end of its line. */
static bool match(Search *search, Pattern *pattern, size_t at, Bytes *value)
{
    PatternResult result = pattern_match_at(pattern, search->bytes, at, value);
    if (result == PATTERN_GAVE_UP) {
        Bytes rest = {search->bytes.data + at, search->bytes.size - at};
        const char *newline = memchr(rest.data, '\n', rest.size);
        rest.size = newline ? (size_t)(newline - rest.data) : rest.size;
        add(search, rest, assigned);
        search->names_read = search->shapes_read = end_of(search, rest);
    }
    return result == PATTERN_FOUND;
}

static bool is_name_byte(char byte)
{
    return (byte > 0 && isalnum(byte)) || byte == '_' || byte == '-';
}

/* Spares nearly every use of the word "key" a call into PCRE2, and most programs its compiling. */
static bool long_word_follows(Bytes bytes, size_t at)
{
    enum { REACH = 128, LONG_WORD = 16 };
    size_t run = 0, lines = 0;
    for (size_t i = at; i < bytes.size && i < at + REACH && run < LONG_WORD; i++) {
        run = (unsigned char)bytes.data[i] > ' ' ? run + 1 : 0;
        if (bytes.data[i] == '\n' && (lines++ || !memchr(bytes.data + at, '(', i - at)))
            return false;
    }
    return run == LONG_WORD;
}

static void try_assignment(Search *search, size_t at)
{
    Bytes bytes = search->bytes, value;
    size_t start = at, end = at;
    while (start > 0 && at - start < LONGEST_NAME && is_name_byte(bytes.data[start - 1]))
        start--;
    while (end < bytes.size && is_name_byte(bytes.data[end]))
        end++;
    search->names_read = end;
    if (end == bytes.size || !strchr("'\"\\ \t=:", bytes.data[end]) ||
        !long_word_follows(bytes, end))
        return;
    if (!match(search, &assignment, end, &value) &&
        !(bytes.data[start] == '-' && match(search, &option_value, end, &value)))
        return;
    if (!looks_random(value) || looks_like_placeholder(value))
        return;
    AUTO_FREE char *name = mem_require(strndup(bytes.data + start, end - start));
    /* A bare "key" or "token" is as often a checksum's name. */
    bool vague = strcasecmp(name, "key") == 0 || strcasecmp(name, "token") == 0;
    if (secrets_is_name(name) && !(vague && looks_like_digest(value))) {
        add(search, value, assigned);
        search->names_read = end_of(search, value);
    }
}

static bool repeats_user(const char *url, Bytes password)
{
    const char *user = url + strlen("://");
    return user + password.size + 1 == password.data &&
           memcmp(user, password.data, password.size) == 0;
}

static void try_shape(Search *search, Shape *shape, size_t at)
{
    Bytes value;
    if (!match(search, &shape->pattern, at, &value))
        return;
    size_t end = end_of(search, value);
    if (shape->form == FORM_KEY) {
        value = (Bytes){search->bytes.data + end, search->bytes.size - end};
        value.size = key_block_size(value);
        if (value.size)
            add(search, value, shape->kind);
        search->names_read = search->shapes_read = end + value.size;
        return;
    }
    bool real = !looks_like_placeholder(value);
    if (shape->form == FORM_MIXED)
        real = real && looks_mixed(value);
    if (shape->form == FORM_URL)
        real = real && !looks_like_sample_password(value) &&
               !repeats_user(search->bytes.data + at, value);
    if (shape->form == FORM_PASSWORD)
        real = real && looks_like_password(value);
    if (search->only_sure && strlen(shape->literal) <= LONGEST_CHANCE_LITERAL)
        real = real && !looks_buried(search->bytes, value);
    if (real)
        add(search, value, shape->kind);
    if (real || (shape->form != FORM_URL && shape->form != FORM_PASSWORD))
        search->shapes_read = end;
}

static OUT_OF_LINE void try_slot(Search *search, size_t at, uint8_t link)
{
    const char *here = search->bytes.data + at;
    for (; link; link = links[link].next) {
        Shape *shape = &shapes[link - 1];
        size_t size = links[link].size;
        if (size > search->bytes.size - at || (search->only_sure && !links[link].sure) ||
            (here[size - 1] ^ shape->literal[size - 1]) & ~0x20)
            continue;
        if (shape->form != FORM_ASSIGNED) {
            if (at >= search->shapes_read && (shape->form == FORM_PASSWORD ? strncasecmp : strncmp)(
                                                 here, shape->literal, size) == 0)
                try_shape(search, shape, at);
        } else if (at >= search->names_read && strncasecmp(here, shape->literal, size) == 0) {
            try_assignment(search, at);
        }
    }
}

/* Passes over places whose slot is empty, but not the last few. */
static size_t next_candidate(Bytes bytes, size_t at)
{
    enum { STRIDE = 8 };
    for (; at + STRIDE + 3 <= bytes.size; at += STRIDE) {
#pragma GCC unroll 8
        for (size_t i = 0; i < STRIDE; i++)
            if (slots[slot_of(bytes.data + at + i)])
                return at + i;
    }
    return at;
}

static SecretList find(Arena *arena, Bytes bytes, bool only_sure)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    Search search = {.arena = arena, .bytes = bytes, .only_sure = only_sure};
    pthread_once(&once, fill_slots);
    for (size_t at = 0; (at = next_candidate(bytes, at)) + 3 <= bytes.size; at++) {
        char word[4] = {bytes.data[at], bytes.data[at + 1], bytes.data[at + 2]};
        try_slot(&search, at, slots[slot_of(word)]);
    }
    return search.found;
}

SecretList secrets_find(Arena *arena, Bytes bytes)
{
    return find(arena, bytes, false);
}

SecretList secrets_find_sure(Arena *arena, Bytes bytes)
{
    return find(arena, bytes, true);
}

/* A mask is one identifier, such as MASKED_GITHUB_TOKEN, so it is valid wherever it lands. */
static Bytes mask_found(Arena *arena, Bytes bytes, const SecretList *found)
{
    AUTO_BUF Buf out = {0};
    size_t kept = 0;
    VEC_EACH (secret, found) {
        buf_add(&out, bytes.data + kept, secret->start - kept);
        kept = secret->start + secret->size;
        if (secret->kind == private_key) {
            key_block_mask(&out, (Bytes){bytes.data + secret->start, secret->size}, "MASKED_KEY");
            continue;
        }
        buf_add_text(&out, "MASKED_");
        for (const char *letter = secret->kind; *letter; letter++)
            buf_add_char(&out, (char)(*letter == ' ' ? '_' : *letter & ~0x20));
    }
    buf_add(&out, bytes.data + kept, bytes.size - kept);
    return arena_bytes(arena, buf_bytes(&out));
}

Bytes secrets_mask(Arena *arena, Bytes bytes)
{
    AUTO_ARENA Arena scratch = {0};
    /* Masking one credential can lay bare the start of the next. */
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        SecretList found = secrets_find(&scratch, bytes);
        if (!found.len)
            break;
        bytes = mask_found(&scratch, bytes, &found);
    }
    return arena_bytes(arena, bytes);
}

const char *secrets_mask_text(Arena *arena, const char *text)
{
    AUTO_ARENA Arena scratch = {0};
    return text ? text_valid(arena, secrets_mask(&scratch, bytes_of(text))) : NULL;
}
