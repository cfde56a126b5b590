/* Which names mark a secret. A name is matched as its words: apiKey and api-key are " API KEY ". */
#include "engine/secrets/secrets.h"

#include "engine/base/buf.h"
#include "engine/secrets/pattern.h"

#include <ctype.h>
#include <string.h>

/* Longer than any real name. Matching only the end keeps the time bounded. */
enum { LONGEST_NAME = 256 };

/* A later word that makes it a fact about a secret, as in TOKEN_LIMIT. */
#define NOT_ABOUT                                                                                  \
    "(?!.* (?:LIMITS?|COUNT|LENGTH|LEN|SIZE|BITS|BUDGET|USAGE|COST|PRICE|MIN|MAX|TTL|TIMEOUT|"     \
    "EXPIR[A-Z]*|LIFETIME|AGE|SECONDS|MINUTES|HOURS|DAYS|TYPE|NAMES?|FILE|PATH|DIR|URL|URI|"       \
    "ENDPOINT|HOST|PORT|REGION|PREFIX|SUFFIX|FIELD|COLUMN|FORMAT|PATTERN|REGEX|ALGORITHM|METHOD|"  \
    "MODE|POLICY|PROMPT|BACKEND|PROVIDER|ENABLED|DISABLED|REQUIRED|HASH|DIGEST|FINGERPRINT|"       \
    "CHARS|CHARSET|ALPHABET|SEPARATOR|INDEX|VERSION|ADDRESS|ARN) )"

#define SECRET_WORD                                                                                \
    "[A-Z]*(?:PASSWORDS?|PASSWD|PASSPHRASE|SECRETS?)|CREDENTIALS?|CREDS|MNEMONIC|SEED PHRASE|"     \
    "[A-Z]*(?:API|ACCESS|SECRET|PRIVATE|PRIV|AUTH) ?KEYS?|"                                        \
    "(?:API|ACCESS|AUTH|REFRESH|BEARER) TOKENS|"                                                   \
    "(?<! MAX | MIN | NUM | PER | EOS | BOS | PAD | UNK | SEP | CLS | MASK | STOP | START | END |" \
    " NEXT | PAGE | FIRST | LAST | PUBLIC KEY | PUB KEY )(?!PUBLIC)[A-Z]*TOKEN(?! IDS? )|"         \
    "(?<=[A-Z] )(?<! SORT | PRIMARY | FOREIGN | PARTITION | RANGE | CACHE | PUBLIC | PUB |"        \
    " PUBLISHABLE | ROUTING | OBJECT | INDEX | LOOKUP | GROUP | JOIN | UNIQUE | IDEMPOTENCY |"     \
    " DICT | ROW | SHARD | HOT | SHORTCUT | QUIT | EXIT | CONFIG | PROJECT | ISSUE | FILE | GPG |" \
    " ID | BY | S )KEY(?! IDS? )"

/* Words that mean a secret only at the end. */
#define LAST_WORD                                                                                  \
    "(?<=[A-Z] )(?<! OLD | FIRST | SECOND | SINGLE | MULTI | ONE | TWO | LOW | HIGH | MUST |"      \
    " RENDER )(?:PASS|PWD|PW|PAT)|(?<=^ )(?:KEY|PASS)|AUTH|AUTHORIZATION|BEARER|JWT|COOKIE|DSN|"   \
    "CONN(?:ECTION)? STR(?:ING)?|WEBHOOK(?: URL)?|AUTH (?:SOCK|CONFIG|HEADER)|"                    \
    "(?:DATABASE|DB|POSTGRES(?:QL)?|PG|MYSQL|MONGO(?:DB)?|REDIS|AMQP|RABBITMQ|BROKER) UR[LI]"

static Pattern secret_name = {
    "^(?! (?:USE|ENABLE|DISABLE|REQUIRE|SKIP|NO|IS|HAS|SHOW|MIN|MAX|NUM|HASHED) ).*? "
    "(?:(?:" SECRET_WORD ")(?= )" NOT_ABOUT "|(?:" LAST_WORD ") $)"};

/* Each choice in SECRET_WORD and LAST_WORD holds one of these, so no other name needs the pattern,
 * which is slow to compile and to match. */
static const char stems[][sizeof "MNEMONIC"] = {
    "PASS", "SECRET", "CRED",  "MNEMONIC", "SEED",  "KEY",  "TOKEN",   " PW",   " PAT ",
    "AUTH", "BEARER", " JWT ", "COOKIE",   " DSN ", "CONN", "WEBHOOK", " URL ", " URI ",
};

static bool holds_stem(const char *words)
{
    for (size_t i = 0; i < ARRAY_LEN(stems); i++)
        if (strstr(words, stems[i]))
            return true;
    return false;
}

static bool starts_word(const unsigned char *at)
{
    return isupper(at[0]) && (islower(at[-1]) || (isupper(at[-1]) && islower(at[1])));
}

bool secrets_is_name(const char *name)
{
    size_t size = strlen(name);
    const unsigned char *start =
        (const unsigned char *)name + (size > LONGEST_NAME ? size - LONGEST_NAME : 0);
    AUTO_BUF Buf words = {0};
    buf_add_char(&words, ' ');
    for (const unsigned char *at = start;; at++) {
        bool letter = *at < 0x80 && isalpha(*at);
        if (words.data[words.size - 1] != ' ' && (!letter || starts_word(at)))
            buf_add_char(&words, ' ');
        if (letter)
            buf_add_char(&words, (char)(*at & ~0x20));
        if (!*at)
            return holds_stem(words.data) && pattern_search(&secret_name, words.data);
    }
}
