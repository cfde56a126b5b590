/* Which names mark a secret. A name is matched as its words: apiKey and api-key are " API KEY ". */
#include "engine/policy/secrets/secrets.h"

#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/hint.h"

#include <ctype.h>

/* Longer than any real name. Matching only the end keeps the time bounded. */
enum { LONGEST_NAME = 256 };

/* A later word that makes it a fact about a secret, as in TOKEN_LIMIT. */
#define NOT_ABOUT                                                                                  \
    "(?!.* (?:LIMITS?|COUNT|LENGTH|LEN|SIZE|BITS|BUDGET|USAGE|COST|PRICE|MIN|MAX|TTL|TIMEOUT|"     \
    "EXPIR[A-Z]*|LIFETIME|AGE|SECONDS|MINUTES|HOURS|DAYS|TYPE|NAMES?|FILE|PATH|DIR|URL|URI|"       \
    "ENDPOINT|HOST|PORT|REGION|PREFIX|SUFFIX|FIELD|COLUMN|FORMAT|PATTERN|REGEX|ALGORITHM|METHOD|"  \
    "MODE|POLICY|PROMPT|BACKEND|PROVIDER|ENABLED|DISABLED|REQUIRED|HASH|DIGEST|FINGERPRINT|"       \
    "CHARS|CHARSET|ALPHABET|SEPARATOR|INDEX|VERSION|ADDRESS(?:ES)?|ADDR|MINT|CONTRACT|ARN) )"

/* A password in other languages, and as one word with what it opens. */
#define OTHER_PASSWORD                                                                             \
    "PASSWORT|KENNWORT|WACHTWOORD|SENHA|CONTRASE(?:NA| A)|MOT DE PASSE|"                           \
    "(?:MY|USER|ADMIN|ROOT|DB|PG|SQL|SSH|FTP|SMB|SMTP|MAIL|LDAP|WIFI|VPN)(?:PASS|PWD)"

#define SECRET_WORD                                                                                \
    "[A-Z]*(?:PASSWORDS?|PASSWD|PASSPHRASE|SECRETS?)|CREDENTIALS?|CREDS|MNEMONIC|SEED PHRASE|"     \
    "[A-Z]*(?:API|ACCESS|SECRET|PRIVATE|PRIV|AUTH) ?KEYS?|"                                        \
    "(?:API|ACCESS|AUTH|REFRESH|BEARER) TOKENS|(?<=^ )(?:BW|OP|FASTLANE) SESSION|SESSION STRING|"  \
    "(?<! MAX | MIN | NUM | PER | EOS | BOS | PAD | UNK | SEP | CLS | MASK | STOP | START | END |" \
    " NEXT | PAGE | FIRST | LAST | PUBLIC KEY | PUB KEY )(?!PUBLIC)[A-Z]*TOKEN(?! IDS? )|"         \
    "(?<=[A-Z] )(?<! SORT | PRIMARY | FOREIGN | PARTITION | RANGE | CACHE | PUBLIC | PUB |"        \
    " PUBLISHABLE | ROUTING | OBJECT | INDEX | LOOKUP | GROUP | JOIN | UNIQUE | IDEMPOTENCY |"     \
    " DICT | ROW | SHARD | HOT | SHORTCUT | QUIT | EXIT | CONFIG | PROJECT | ISSUE | FILE | GPG |" \
    " SITE | VERIFY | VERIFYING | ID | BY | S )KEY(?! IDS? )"

/* Words that mean a secret only at the end. */
#define LAST_WORD                                                                                  \
    "(?<=[A-Z] )(?<! OLD | FIRST | SECOND | SINGLE | MULTI | ONE | TWO | LOW | HIGH | MUST |"      \
    " RENDER | FORWARD | BACKWARD | BOARDING | SKI | BUS | DAY | SEASON "                          \
    ")(?:PASS|PWD|PW|PAT)|(?<=^ )(?:KEY|PASS)|AUTH|AUTHORIZATION|BEARER|JWT|COOKIE|DSN|"           \
    "CONN(?:ECTION)? STR(?:ING)?|WEBHOOK(?: URL)?|AUTH (?:SOCK|CONFIG|HEADER)|"                    \
    "(?:DATABASE|DB|POSTGRES(?:QL)?|PG|MYSQL|MONGO(?:DB)?|REDIS|AMQP|RABBITMQ|BROKER) "            \
    "UR[LI]|" OTHER_PASSWORD

static Pattern secret_name = {
    "^(?! (?:USE|ENABLE|DISABLE|REQUIRE|SKIP|NO|IS|HAS|SHOW|MIN|MAX|NUM|HASHED) ).*? "
    "(?:(?:" SECRET_WORD ")(?= )" NOT_ABOUT "|(?:" LAST_WORD ") $)"};

static Pattern password_name = {
    "(?:PASSWORDS?|PASSWD|PASSPHRASE|PASSCODE|MNEMONIC|SEED PHRASE|PASS|PWD| PW| "
    "PSK|" OTHER_PASSWORD ")"
    "(?: (?:PROD|DEV|DEFAULT|ADMIN|DB|STR|BYTES|PLAIN|TEXT|VALUE|INPUT|ENTRY|CONFIRM|ROOT|SMTP|SSH|"
    "FTP|E?MAIL|WIFI|MYSQL|FOR [A-Z ]*[A-Z]))? $"};

/* Each choice in SECRET_WORD and LAST_WORD holds one of these, so no other name needs the pattern,
 * which is slow to compile and to match. */
static const char *const stems[] = {
    "PASS", "SECRET",  "CRED",     "MNEMONIC", "SEED",  "KEY",      "TOKEN",   " PW",   " PAT ",
    "AUTH", "BEARER",  " JWT ",    "COOKIE",   " DSN ", "CONN",     "WEBHOOK", " URL ", " URI ",
    "PWD ", "SESSION", "KENNWORT", "WOORD",    "SENHA", "CONTRASE", NULL,
};

static bool starts_word(const unsigned char *at)
{
    return isupper(at[0]) && (islower(at[-1]) || (isupper(at[-1]) && islower(at[1])));
}

static void spell_words(Buf *words, Bytes name)
{
    char copy[LONGEST_NAME + 2] = " ";
    size_t size = name.size < LONGEST_NAME ? name.size : LONGEST_NAME;
    memcpy(copy + 1, name.data + name.size - size, size);
    buf_add_char(words, ' ');
    for (const unsigned char *at = (const unsigned char *)copy + 1;; at++) {
        bool letter = *at < 0x80 && isalpha(*at);
        if (words->data[words->size - 1] != ' ' && (!letter || starts_word(at)))
            buf_add_char(words, ' ');
        if (letter)
            buf_add_char(words, (char)(*at & ~0x20));
        if (!*at)
            return;
    }
}

bool secrets_is_name(const char *name)
{
    AUTO_BUF Buf words = {0};
    spell_words(&words, bytes_of(name));
    return text_has_any(words.data, stems) && pattern_may_find(&secret_name, buf_bytes(&words));
}

/* Whether one of the choices is among the words, or with `last` ends them. */
static bool has_word(const Buf *words, const char *choices, bool last)
{
    for (const char *word = words->data + 1; *word; word = strchr(word, ' ') + 1)
        for (const char *at = choices; (at = strchr(at, *word)); at++) {
            size_t size = at == choices || at[-1] == '|' ? strcspn(at, "|") : 0;
            if (size && strncmp(word, at, size) == 0 && word[size] == ' ' &&
                !(last && word[size + 1]))
                return true;
        }
    return false;
}

bool hint_has_word(Bytes name, const char *words)
{
    AUTO_BUF Buf spelled = {0};
    spell_words(&spelled, name);
    return has_word(&spelled, words, false);
}

bool hint_names_example(Bytes name)
{
    return hint_has_word(name,
                         "WEAK|STRONG|COMMON|BAD|WRONG|INVALID|SAMPLE|EXAMPLE|FAKE|DUMMY|MOCK|"
                         "TEST PASSWORDS");
}

Hint hint_of_name(Bytes name)
{
    AUTO_BUF Buf words = {0};
    spell_words(&words, name);
    if (has_word(&words, "APPID|APP ID", true))
        return HINT_KEY;
    if (has_word(&words, "USERS|ACCOUNTS|LOGINS|LOGIN|ADMINS|USERS DB|USER DB|PIN", true))
        return HINT_NEAR;
    if (text_starts(words.data, " MASKED ") ||
        (!text_has_any(words.data, stems) && !has_word(&words, "PSK", true)))
        return HINT_NONE;
    bool secret = pattern_may_find(&secret_name, buf_bytes(&words));
    if (pattern_may_find(&password_name, buf_bytes(&words)) &&
        (secret || has_word(&words, "PWD|PW|PASSCODE|PSK", true)))
        return hint_names_example(name) ? HINT_NONE : HINT_PASSWORD;
    if (!secret)
        return HINT_NONE;
    if (has_word(&words,
                 "SECRET|SECRET KEY|API KEY|APIKEY|ACCESS KEY|API TOKEN|AUTH TOKEN|ACCESS TOKEN",
                 true))
        return HINT_SECRET;
    return text_equal(words.data, " KEY ") || text_equal(words.data, " TOKEN ") ? HINT_VAGUE
                                                                                : HINT_KEY;
}
