/* Finds credentials in any text. One pass looks up each three bytes in a table of the literals that
 * a credential or its name starts with; a pattern is compiled and tried only where one stands. */
#include "engine/policy/secrets/secrets.h"

#include "engine/base/line.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/hint.h"
#include "engine/policy/secrets/key_block.h"
#include "engine/policy/secrets/looks.h"

#include <ctype.h>
#include <pthread.h>
#include <sys/param.h>

/* Its low byte is zero, so the product does not depend on the fourth byte of a word. */
#define SLOT_FACTOR 0x9e377900U

enum { SLOT_BITS = 13, LONGEST_NAME = 80, LONGEST_PASSWORD = 4096, LONGEST_CHANCE_LITERAL = 5 };
enum { LONGEST_SQL = 2048, LONGEST_COMMAND = 256, MOST_TABLES = 4096 };

typedef enum {
    FORM_TOKEN,    /* the prefix says enough */
    FORM_MIXED,    /* ordinary names have such a prefix too */
    FORM_URL,      /* the password of user:password@host */
    FORM_PASSWORD, /* its place in a command marks it; the pattern ends where it starts */
    FORM_KEY,      /* a BEGIN line */
    FORM_ROWS,     /* SQL's INSERT, up to its table's name */
    FORM_ASSIGNED, /* the literal is part of a name, in any letter case */
} Form;

typedef struct {
    const char *literal; /* three bytes at least */
    const char *kind;
    Form form;
    Pattern pattern; /* fails early or runs to the end of a word, so no byte is read often */
    const char *cue; /* or NULL: plain text without which the pattern fits no command */
} Shape;

#define ALNUM "[A-Za-z0-9]"
#define URLSAFE "[A-Za-z0-9_-]"
/* Not in the middle of a word, where the letter of \n and the digits of %20 are no word. */
#define START "(?:(?<!" URLSAFE ")|(?<=\\\\[nrt]|%[0-9A-F]{2}))"
#define WORD_START "(?:(?<!" ALNUM ")|(?<=\\\\[nrt]|%[0-9A-F]{2}))"
#define AWS_KEY "A[KS]IA[A-Z0-9]{16}(?![A-Z0-9])"
/* Between two words of a command: as a line, as a list, or parted by NULs. */
#define GAP "(?:\\x00| {1,8}+['\"]?|['\"],\\s{0,40}+['\"])"
#define EDGE "[\\x00 '\"]"
#define ATTACHED "(?:=?['\"]?(?![\\x00\\s,\\]]))"
#define VALUE "(?:" GAP "|" ATTACHED ")"
#define USER "[\\w.@\\\\-]{1,64}+"
#define WORD "[^\\x00\\s'\",]{1,200}+"
/* For a call in a comment or a patch, where no tree has it. */
#define SECOND_ARGUMENT "\\([^,()\\n]{1,80}+, ?['\"](?=[^\\s'\"\\\\]{1,128}+['\"])"
/* A prompt that is waited for, and the call that answers it. */
#define REPLY                                                                                      \
    "(?>(?:(?!expect|read_until)[^\\n]){1,80}?ass(?:word|phrase))[^\\n;]{0,80}+[;\\s]{1,80}+"      \
    "[\\w.]{0,40}?(?:send(?:line)?|write)[ (]b?['\"]"
/* A program, and what stands before its password anywhere later in the same command. */
#define LATER(name) "(?:(?!" name EDGE ")[^\\n;&|]|(?<=[,\\\\])\\n){0,200}?" EDGE
#define NAMED(name) WORD_START name "[\\w.-]{0,16}+(?=" EDGE ")"
// clang-format off
#define PROGRAM(name, cue, rest) {name, "password", FORM_PASSWORD, {NAMED(name) LATER(name) cue rest}, cue}
// clang-format on

static const char private_key[] = "private key", assigned[] = "secret", password[] = "password";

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
    {"sig=", "signature", FORM_MIXED, {"(?<=[?&])sig=([\\w%+/-]{24,}+)"}},
    {"login",
     "password",
     FORM_PASSWORD,
     {"(?<=" EDGE ")login(?=" EDGE ")" LATER("login") "-p" VALUE}},
    {"login(", "password", FORM_PASSWORD, {"(?<=[\\w.+]|# )login" SECOND_ARGUMENT}},
    {"auth=(", "password", FORM_PASSWORD, {"auth=" SECOND_ARGUMENT}},
    {"Auth(", "password", FORM_PASSWORD, {"Auth" SECOND_ARGUMENT}},
    PROGRAM("sshpass", "-p", VALUE),
    PROGRAM("mongo", "-p", VALUE "(?![\\d.]++:\\d)"),
    PROGRAM("cqlsh", "-p", VALUE),
    PROGRAM("twine", "-p", VALUE),
    PROGRAM("cypher-shell", "-p", GAP),
    PROGRAM("rdesktop", "-p", GAP),
    PROGRAM("xfreerdp", "/p", ":"),
    PROGRAM("ssh-keygen", "-", "[NP]" GAP),
    PROGRAM("snmp", "-", "[AX]" GAP),
    PROGRAM("vault", "login", GAP "(?!\\w+=)"),
    PROGRAM("ngrok", "", "(?:add-)?authtoken" GAP),
    PROGRAM("pdftk", "", "(?:input|owner|user)_pw" GAP),
    PROGRAM("wpa_passphrase", "", WORD GAP),
    PROGRAM("mysqladmin", "password", GAP),
    PROGRAM("mysql", "-p", ATTACHED),
    PROGRAM("mariadb", "-p", ATTACHED),
    {"7z ", "password", FORM_PASSWORD, {"7z[^\\n;&|]{1,100}?" EDGE "-p" ATTACHED}},
    PROGRAM("unrar", "-p", ATTACHED),
    PROGRAM("rar", "-", "h?p" ATTACHED),
    PROGRAM("redis-", "", "(?:-a|AUTH|auth)" GAP),
    PROGRAM("valkey-", "-a", GAP),
    PROGRAM("sqlcmd", "-P", VALUE),
    PROGRAM("mosquitto_", "-P", GAP),
    PROGRAM("ipmitool", "-P", GAP),
    PROGRAM("zip", "-P", GAP),
    PROGRAM("unzip", "-P", GAP),
    PROGRAM("ldap", "-w", GAP),
    PROGRAM("openssl", "", "(?:(?:-k|passwd(?:" GAP "-\\w++)?)" GAP "|pass:)"),
    PROGRAM("keytool", "-", "(?:src|dest)?(?:store|key)pass" GAP),
    PROGRAM("curl", "", "(?:-[a-zA-Z]{0,4}[uU]|--user|--proxy-user)" VALUE USER ":"),
    PROGRAM("http", "-", "(?:a|-auth)" GAP USER ":"),
    PROGRAM("lftp", "-u", GAP USER ","),
    PROGRAM("smbclient", "", "(?:-U|--user)" VALUE USER "%"),
    PROGRAM("sqlplus", "", "\\w{1,64}+/"),
    PROGRAM("htpasswd", "-", "[a-zA-Z]{0,4}b[a-zA-Z]{0,4}" GAP WORD GAP WORD GAP),
    PROGRAM("rabbitmqctl", "", "(?:add_user|change_password)" GAP WORD GAP),
    PROGRAM("nmcli", "", "(?:password|wifi-sec\\.psk)" GAP),
    PROGRAM("config", "set",
            GAP "[\\w./:-]{0,80}?(?:password|secret|secret_access_key|[tT]oken|requirepass)" GAP),
    PROGRAM("config", "host", GAP "add" GAP WORD GAP "http" WORD GAP WORD GAP),
    PROGRAM("alias", "set", GAP WORD GAP "http" WORD GAP WORD GAP),
    PROGRAM("admin", "user", GAP "add" GAP WORD GAP WORD GAP),
    PROGRAM("useradd", "-", "[mMNrU]{0,4}p" VALUE),
    PROGRAM("usermod", "-p", VALUE),
    PROGRAM("groupadd", "-p", VALUE),
    PROGRAM("sudo", "-", "k?S[^\\n]{0,200}?\\binput=b?['\"]"),
    {"secret",
     "password",
     FORM_PASSWORD,
     {"secret" GAP "set(?=" EDGE ")" LATER("secret") "(?:-b|--body)" VALUE}},
    {"expect", "password", FORM_PASSWORD, {"expect" REPLY}, "ass"},
    {"read_until", "password", FORM_PASSWORD, {"read_until" REPLY}},
    {"insert into ", "password", FORM_ROWS, {"(?i)insert into [`\"\\[]?([\\w.]{1,64}+)"}},
    {"insert or ", "password", FORM_ROWS, {"(?i)insert or \\w++ into [`\"\\[]?([\\w.]{1,64}+)"}},
    {"echo ",
     "password",
     FORM_PASSWORD,
     {"echo (?:-n )?+['\"]?+(?:" USER ":(?=[^|\\n]{1,130}+\\| ?(?:sudo )?chpasswd)|"
      "(?=[^|\\n]{1,130}+\\|(?: ?sudo -k?S|[^|\\n]{1,200}?--password-stdin)))"}},
    {"identified ",
     "password",
     FORM_PASSWORD,
     {"(?i)identified (?:with \\w{1,40} )?by \\\\?['\"]"}},
    {"password ", "password", FORM_PASSWORD, {"(?i)(?<=with |encrypted |login )password \\\\?'"}},
    {"-BEGIN ", private_key, FORM_KEY, {"-BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}"}},
    {"key", assigned, FORM_ASSIGNED},
    {"token", assigned, FORM_ASSIGNED},
    {"secret", assigned, FORM_ASSIGNED},
    {"pass", assigned, FORM_ASSIGNED},
    {"pwd", assigned, FORM_ASSIGNED},
    {"auth", assigned, FORM_ASSIGNED},
    {"cred", assigned, FORM_ASSIGNED},
    {"_pw", assigned, FORM_ASSIGNED},
    {"-pw", assigned, FORM_ASSIGNED},
    {"pw=", assigned, FORM_ASSIGNED},
    {"pw:", assigned, FORM_ASSIGNED},
    {"appid", assigned, FORM_ASSIGNED},
    {"app_id", assigned, FORM_ASSIGNED},
};

/* What follows a name: name = "value", "name": "value", name: str = "value", ("NAME", "value"). */
static Pattern quoted_value = {"(?:\\\\?['\"]\\]?)?[ \\t]{0,40}+"
                               "(?:: ?[\\w\\[\\] |]{1,20}=|:=|==?|=>|:|is|(?<=[A-Z]{3}['\"]),)"
                               "[ \\t]{0,40}+(?:\\(\\s{0,40}+)?[bru]?\\\\?"
                               "['\"`]([^\\s'\"\\\\{}`\\x00]{6,}+)\\\\?['\"`]"};

/* NAME=value or name: value in a listing, <name>value</name>, "the name is value", --name value. */
#define BARE "([^\\s'\"\\\\;&|,<>()\\[\\]{}`\\x00]{6,}+)(?![(\\[])"
static Pattern bare_value = {
    "(?:[ \\t]{0,40}+(?:= ?|: {1,8}+)| is:? |>(?=[^<\\s]{6,200}+</))" BARE};
static Pattern option_value = {GAP BARE};

/* Without quotes, a name or an expression is as likely as a password. */
static Pattern unlike_code = {"^(?:[\\w+/-]{16,}+=*+$|(?=.*\\d)(?:[[:alnum:]-]++$|.*[!@#$?]))"};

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
    bool only_sure, words;
    SecretList found;
    SecretList placed;  /* which may lie past others that are yet to be found */
    size_t names_read;  /* no name or value before this is judged again */
    size_t shapes_read; /* nor is any other shape */
    size_t rows_read, tables_tried;
} ValueSearch;

static size_t end_of(const ValueSearch *search, Bytes value)
{
    return (size_t)(value.data - search->bytes.data) + value.size;
}

/* A credential found inside an assigned value keeps the wider span and gives it its kind. */
static void add(ValueSearch *search, Bytes value, const char *kind)
{
    size_t end = end_of(search, value), start = end - value.size;
    Secret *last = search->found.len ? &search->found.items[search->found.len - 1] : NULL;
    if (!last || start >= last->start + last->size) {
        VEC_PUSH(search->arena, &search->found,
                 (Secret){start, value.size, kind,
                          kind == private_key ? SECRET_KEY_START : SECRET_WHOLE});
        return;
    }
    if (end > last->start + last->size)
        last->size = end - last->start;
    if (last->kind == assigned && kind != private_key)
        last->kind = kind;
}

/* Fails closed: what PCRE2 gave up on counts as a secret, to the end of its line. */
static bool match(ValueSearch *search, Pattern *pattern, size_t at, Bytes *value)
{
    PatternResult result = pattern_match_at(pattern, search->bytes, at, value);
    if (result == PATTERN_GAVE_UP) {
        Bytes rest = line_skip(search->bytes, at), line = rest;
        line_next(&rest, &line);
        add(search, line, assigned);
        search->names_read = search->shapes_read = end_of(search, line);
    }
    return result == PATTERN_FOUND;
}

static bool is_name_byte(char byte)
{
    return (byte > 0 && isalnum(byte)) || byte == '_' || byte == '-';
}

/* Spares nearly every use of the word "key" a call into PCRE2, and most programs its compiling. */
static bool value_may_follow(Bytes bytes, size_t at)
{
    enum { REACH = 128, SHORT_WORD = 6, LONG_WORD = 16 };
    size_t run = 0, lines = 0;
    bool marked = false;
    for (size_t i = at; i < bytes.size && i < at + REACH; i++) {
        char byte = bytes.data[i];
        run = (unsigned char)byte > ' ' ? run + 1 : 0;
        marked = run && (marked || (byte >= '0' && byte <= '9') || byte == '!' || byte == '@');
        if (run >= (marked ? SHORT_WORD : LONG_WORD))
            return true;
        if (byte == '\n' && (lines++ || !memchr(bytes.data + at, '(', i - at)))
            return false;
    }
    return false;
}

static bool match_bare(ValueSearch *search, Bytes name, Bytes *value)
{
    size_t at = end_of(search, name);
    if (!match(search, &bare_value, at, value) &&
        !(name.data[0] == '-' && match(search, &option_value, at, value)))
        return false;
    value->size -= value->data[value->size - 1] == '.';
    size_t end = end_of(search, *value);
    bool argument = end < search->bytes.size &&
                    (search->bytes.data[end] == ',' || search->bytes.data[end] == ')');
    if (argument && !looks_random(*value) && !memchr(value->data, '!', value->size))
        return false;
    return pattern_finds(&unlike_code, *value) ||
           (looks_like_password(*value) && !memchr(value->data, '=', value->size));
}

static void try_assignment(ValueSearch *search, size_t at)
{
    Bytes bytes = search->bytes, value;
    size_t start = at, end = at;
    while (start > 0 && at - start < LONGEST_NAME && is_name_byte(bytes.data[start - 1]))
        start--;
    while (end < bytes.size && is_name_byte(bytes.data[end]))
        end++;
    search->names_read = end;
    if (end == bytes.size || !strchr("'\"\\ \t=:>", bytes.data[end]) ||
        !value_may_follow(bytes, end))
        return;
    Bytes name = {bytes.data + start, end - start};
    if (!match(search, &quoted_value, end, &value) && !match_bare(search, name, &value))
        return;
    if (value.size > strlen("MASKED_") && line_starts(value, "MASKED_"))
        return;
    Hint hint = hint_of_name(name);
    bool in_query = start && (bytes.data[start - 1] == '?' || bytes.data[start - 1] == '&');
    if (in_query && hint >= HINT_VAGUE && hint < HINT_SECRET)
        hint = HINT_SECRET;
    if (hint_fits(hint, name, value) && !looks_like_code(bytes, value)) {
        add(search, value, hint == HINT_PASSWORD ? password : assigned);
        search->names_read = end_of(search, value);
    }
}

/* The word that starts here, or the rest of it. */
static Bytes word_at(const ValueSearch *search, size_t at, size_t marker)
{
    const char *data = search->bytes.data, *start = memrchr(data + marker, '\0', at - marker);
    bool whole = search->words && start && !memchr(start, ' ', (size_t)(data + at - start));
    char quote[] = {data[at - 1], 0};
    const char *stops = whole                    ? ""
                        : !strchr("'\"", *quote) ? " \t\r\n'\"\\;&|,<>()`"
                        : search->words          ? quote
                                                 : " \t\r\n'\"\\";
    return line_take_until(&(Bytes){data + at, MIN(search->bytes.size - at, LONGEST_PASSWORD)},
                           stops);
}

static void try_password(ValueSearch *search, size_t marker, size_t at)
{
    Bytes value = word_at(search, at, marker);
    bool whole = search->words && at + value.size < search->bytes.size && !value.data[value.size] &&
                 memchr(search->bytes.data + marker, '\0', at - marker);
    if (value.size &&
        (search->words ? value.data[0] != '-' && (whole || !strchr("$`", value.data[0]))
                       : hint_fits(HINT_PASSWORD, bytes_of(""), value) &&
                             !looks_like_code(search->bytes, value)))
        VEC_PUSH(search->arena, &search->placed, (Secret){at, value.size, password});
}

/* An item of a list in SQL, and the comma or bracket after it. */
static Pattern sql_item = {"^((?:'[^'\\n]{0,4096}+'|[^(),']{1,200}+|\\((?:[^()]{1,200}+|\\([^()]{0,"
                           "80}+\\)){0,4}+\\)){0,8}+)([,)])"};

/* Which of a table's columns hold passwords, a bit each: by the list that follows its name, or else
 * by a CREATE TABLE not far before. */
static uint64_t password_columns(ValueSearch *search, Bytes table, Bytes *rest)
{
    static Pattern listed = {"^[`\"\\]\\s]*+\\("}, word = {"\\w++"},
                   created = {
                       "(?i)create table (?:if not exists )?[`\"\\[]?([\\w.]++)[`\"\\]\\s]*+\\("};
    size_t reach = MIN(end_of(search, table), LONGEST_SQL);
    Bytes schema = {rest->data - reach, reach};
    PatternMatch match, name;
    Bytes *list = pattern_take(&listed, rest, NULL) ? rest : &schema;
    for (bool found = list == rest; !found; found = bytes_equal(match.group[1], table))
        if (search->tables_tried++ >= MOST_TABLES || !pattern_take(&created, list, &match))
            return 0;
    uint64_t columns = 0;
    for (uint64_t bit = 1; bit && pattern_take(&sql_item, list, &match); bit <<= 1) {
        if (pattern_take(&word, &match.group[1], &name) && hint_of_name(name.group[0]) >= HINT_KEY)
            columns |= bit;
        if (line_is(match.group[2], ")"))
            break;
    }
    return columns;
}

static void try_rows(ValueSearch *search, Bytes table)
{
    static Pattern
        row = {"(?i)^(?:(?:(?!insert)[^();]){0,80}?\\bvalues|[\\s'\"]*+,)(?:[\\s'\"]|\\\\n)*+\\("},
        quoted = {"(['\"])([^\\s'\"\\\\]++)\\\\?\\1"};
    Bytes rest = line_skip(search->bytes, end_of(search, table));
    uint64_t columns = password_columns(search, table, &rest);
    Hint otherwise = columns || !hint_of_name(table) ? HINT_NONE : HINT_NEAR;
    PatternMatch item, text;
    while ((columns || otherwise) && pattern_take(&row, &rest, NULL))
        for (uint64_t bit = 1; pattern_take(&sql_item, &rest, &item); bit <<= 1) {
            if (pattern_take(&quoted, &item.group[1], &text) &&
                hint_fits(columns & bit ? HINT_PASSWORD : otherwise, bytes_of(""), text.group[2]) &&
                !looks_like_code(search->bytes, text.group[2]))
                VEC_PUSH(search->arena, &search->placed,
                         (Secret){(size_t)(text.group[2].data - search->bytes.data),
                                  text.group[2].size, password});
            if (line_is(item.group[2], ")"))
                break;
        }
    search->rows_read = (size_t)(rest.data - search->bytes.data);
}

static bool repeats_user(const char *url, Bytes value)
{
    const char *user = url + strlen("://");
    return user + value.size + 1 == value.data && memcmp(user, value.data, value.size) == 0;
}

static void try_shape(ValueSearch *search, Shape *shape, size_t at)
{
    /* A cue stands no further off than LATER reads, which passes only a continued line's end. */
    Bytes value, reach = {search->bytes.data + at, MIN(search->bytes.size - at, LONGEST_COMMAND)};
    const char *stop = memchr(reach.data, '\n', reach.size);
    if (stop && stop[-1] != ',' && stop[-1] != '\\')
        reach.size = (size_t)(stop - reach.data);
    if ((shape->cue && !line_has(reach, shape->cue)) || !match(search, &shape->pattern, at, &value))
        return;
    size_t end = end_of(search, value);
    if (shape->form == FORM_PASSWORD) {
        try_password(search, at, end);
        return;
    }
    if (shape->form == FORM_ROWS) {
        if (at >= search->rows_read)
            try_rows(search, value);
        return;
    }
    if (shape->form == FORM_KEY) {
        value = (Bytes){search->bytes.data + end, key_block_size(line_skip(search->bytes, end))};
        if (value.size)
            add(search, value, shape->kind);
        search->names_read = search->shapes_read = end + value.size;
        return;
    }
    bool real = !looks_like_placeholder(value);
    if (shape->form == FORM_MIXED)
        real = real && looks_mixed(value);
    if (shape->form == FORM_URL)
        real = real && !looks_like_code(search->bytes, value) && value.data[0] != '$' &&
               (search->words || (!looks_like_sample_password(value) &&
                                  !repeats_user(search->bytes.data + at, value)));
    if (search->only_sure && strlen(shape->literal) <= LONGEST_CHANCE_LITERAL)
        real = real && !looks_buried(search->bytes, value);
    if (real)
        add(search, value, shape->kind);
    if (real || shape->form != FORM_URL)
        search->shapes_read = end;
}

static OUT_OF_LINE void try_slot(ValueSearch *search, size_t at, uint8_t link)
{
    const char *here = search->bytes.data + at;
    for (; link; link = links[link].next) {
        Shape *shape = &shapes[link - 1];
        size_t size = links[link].size;
        if (size > search->bytes.size - at || (search->only_sure && !links[link].sure) ||
            (here[size - 1] ^ shape->literal[size - 1]) & ~0x20)
            continue;
        if (shape->form != FORM_ASSIGNED) {
            /* A command's pattern looks at the letters' case itself, and at a NUL for a space. */
            bool command = shape->form == FORM_PASSWORD || shape->form == FORM_ROWS;
            if (at >= search->shapes_read &&
                (command ? strncasecmp : strncmp)(here, shape->literal, size - command) == 0)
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

Bytes secrets_value(Bytes text, const Secret *secret)
{
    return (Bytes){text.data + secret->start, secret->size};
}

static int by_start(const void *a, const void *b)
{
    size_t first = ((const Secret *)a)->start, second = ((const Secret *)b)->start;
    return (first > second) - (first < second);
}

SecretList secrets_merge(Arena *arena, SecretList a, SecretList b)
{
    if (!b.len)
        return a;
    qsort(b.items, b.len, sizeof *b.items, by_start);
    SecretList all = {0};
    for (size_t i = 0, j = 0; i < a.len || j < b.len;) {
        bool first = j == b.len || (i < a.len && a.items[i].start <= b.items[j].start);
        Secret next = first ? a.items[i++] : b.items[j++];
        Secret *last = all.len ? &all.items[all.len - 1] : NULL;
        if (!last || next.start >= last->start + last->size)
            VEC_PUSH(arena, &all, next);
        else if (next.start + next.size > last->start + last->size)
            last->size = next.start + next.size - last->start;
    }
    return all;
}

static SecretList find(ValueSearch search)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    Bytes bytes = search.bytes;
    pthread_once(&once, fill_slots);
    for (size_t at = 0; (at = next_candidate(bytes, at)) + 3 <= bytes.size; at++) {
        char word[4] = {bytes.data[at], bytes.data[at + 1], bytes.data[at + 2]};
        try_slot(&search, at, slots[slot_of(word)]);
    }
    return secrets_merge(search.arena, search.found, search.placed);
}

SecretList secrets_find(Arena *arena, Bytes bytes)
{
    return find((ValueSearch){arena, bytes});
}

SecretList secrets_find_sure(Arena *arena, Bytes bytes)
{
    return find((ValueSearch){arena, bytes, .only_sure = true});
}

SecretList secrets_find_in_words(Arena *arena, Bytes words)
{
    return find((ValueSearch){arena, words, .words = true});
}
