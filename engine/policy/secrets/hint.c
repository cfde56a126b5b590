#include "engine/policy/secrets/hint.h"

#include "engine/base/pattern.h"
#include "engine/policy/secrets/looks.h"

#include <ctype.h>

enum { SHORTEST_PASSWORD = 6, SHORTEST_SECRET = 8, LONGEST_CHOSEN = 128 };

#define BASE58 "[1-9A-HJ-NP-Za-km-z]"

/* Random-looking and meant to be published: a contract's or wallet's address, a public or
 * publishable key, a content's digest, a resource's name. */
static Pattern published = {
    "^(?:0x[[:xdigit:]]{40}$|(?:bc1|tb1|ltc1|cosmos1|addr1|age1|npub1|bafy|bafk)[a-z0-9]{30,}$|"
    "Qm" BASE58 "{44}$|T" BASE58
    "{33}$|G[A-Z2-7]{55}$|pk_(?:live|test)_|pk\\.eyJ|phc_|AAAA[BCE][23]|MIIBIjAN|"
    "MFkwEwYH|MCowBQYD|sha(?:1|256|384|512)[-:]|arn:|urn:|did:|projects/)|"
    "\\.apps\\.googleusercontent\\.com$"};

/* Other chains' addresses have no mark, so the name must say what they are. */
static Pattern address = {"^" BASE58 "{32,44}$"};
/* Solana's 32 bytes, where a token is not said to open anything. */
static Pattern mint = {"^[1-9A-HJ]?" BASE58 "{43}$"};
static const char traded[] =
    "TOKEN A|TOKEN B|TOKEN IN|TOKEN OUT|INPUT|OUTPUT|FROM|TO|TARGET|SOLANA";
/* As long as a private key, which nobody calls a token. */
static Pattern long_address = {"^0x[[:xdigit:]]{60,64}(?:$|::)"};
static const char coins[] = "USDC|USDT|DAI|SOL|WSOL|ETH|WETH|BTC|WBTC|BNB|TRX|BONK|JUP|SPL|ERC|TRC|"
                            "PROGRAM|BASE|QUOTE|REWARD|LP";

// clang-format off
static Pattern file_name = {
    "\\.(?:txt|json|ya?ml|toml|ini|cfg|conf|env|csv|pem|key|enc|db|py|html?|png|jpe?g|pdf|zip|log|"
    "bin|dat|parquet|gz|mp4)$"};

/* What has digits and signs as a password does, and is something else: by its whole, or a part. */
static Pattern other_whole = {
    /* a path, an option or an address */
    "^(?:[-/~]|\\.{1,2}/|[A-Z]:[\\\\/]|[\\w.-]++(?:/[\\w.-]++){2,}$|"
    "[\\w.+-]++@[\\w-]++(?:\\.[\\w-]+)*\\.[a-z]{2,}$|"
    /* a variable, a hash, a regular expression or a colour */
    "<|\\$(?![a-z][^$]*\\d[^$]*$)|[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)+$|\\^|#[[:xdigit:]]{6}$|"
    /* an algorithm or a column's type */
    "(?i:sha|md5|argon2|pbkdf2|scram|hmac|aes|rsa|ed25519|oauth|base|utf|x509|ntlm|krb|n?varchar|"
    "char|string)[-_]?\\d*(?:[-_:$(].*|[a-z]{0,2})$|"
    /* a message */
    "\\d++-[a-z]++$|(?=\\D*+$).*?(?i:required|short|weak|strong|missing|empty|valid|match))"};
static Pattern other_part = {
    /* a URL, a template or a prompt */
    "://|%[[:xdigit:]]{2}%[[:xdigit:]]{2}|\\{.*\\}|%[sdr]\\b|%\\(\\w+\\)|:$|"
    /* a regular expression or an alphabet */
    "\\\\[dwsb]\\W|\\[\\w-\\w|\\(\\?|!@#\\$%\\^|"
    /* a failure, or a validator's rule */
    "(?i:wrong|invalid|incorrect|error|required\\||-chars$|characters)"};

static Pattern passphrase = {
    "^(?!.*(?i:\\b(?:the|an?|is|are|be|to|of|or|for|in|not?|too|must|new|old|set|enter|from|"
    "import|del)\\b))"
    "(?:[A-Za-z]{3,}(?:-[A-Za-z]{3,}){2,}|[a-z]{3,}(?: [a-z]{3,}){3,}|(?:[A-Z][a-z]{2,}){3,})$"};
// clang-format on

static bool has_any(Bytes value, const char *bytes)
{
    for (; *bytes; bytes++)
        if (memchr(value.data, *bytes, value.size))
            return true;
    return false;
}

/* The weakest hint under which a person's choice counts; HINT_NONE if it is nobody's password. */
static Hint needed_by(Bytes value)
{
    for (size_t i = 0; i < value.size; i++)
        if ((unsigned char)value.data[i] < ' ')
            return HINT_NONE;
    Census census = looks_census(value);
    size_t lower = census.lower, upper = census.upper, digits = census.digits;
    /* Before a digit, # numbers a room or a user. */
    const char *hash = memchr(value.data, '#', value.size - 1);
    bool sign = has_any(value, "!@$%&*?") || (hash && !isdigit((unsigned char)hash[1]));
    bool long_enough = value.size >= SHORTEST_SECRET;
    if (has_any(value, " ") || !(digits || sign || has_any(value, "#^+")))
        return pattern_finds(&passphrase, value) ? HINT_PASSWORD : HINT_NONE;
    if (!lower && !upper)
        return digits == value.size ? HINT_PASSWORD : HINT_NONE;
    if (!digits)
        return long_enough ? HINT_PASSWORD : HINT_NONE;
    if (long_enough && lower && upper && sign)
        return HINT_NEAR;
    /* "prod-db-2024" is as often the name of a secret. */
    bool named = has_any(value, "-_./:") && !(lower && upper) && !sign;
    return long_enough && !named ? HINT_SECRET : HINT_PASSWORD;
}

static bool is_chosen(Hint hint, Bytes value)
{
    Hint needed = value.size <= LONGEST_CHOSEN ? needed_by(value) : HINT_NONE;
    return needed && hint >= needed && !looks_like_sample_password(value) &&
           !pattern_finds(&other_whole, value) && !pattern_finds(&other_part, value);
}

static bool is_generated(Hint hint, Bytes value)
{
    return hint >= HINT_VAGUE && !has_any(value, " \t\r\n{}") && looks_random(value) &&
           !(hint == HINT_VAGUE && looks_like_digest(value));
}

static bool is_public(Hint hint, Bytes name, Bytes value)
{
    /* Some services call their key so. An application's real id has a prefix, or parts. */
    if (hint == HINT_KEY && hint_has_word(name, "APPID|APP ID") && has_any(value, "_-:."))
        return true;
    return pattern_finds(&published, value) ||
           (hint < HINT_SECRET && hint_has_word(name, "TOKEN") &&
            (pattern_finds(&long_address, value) ||
             ((hint == HINT_VAGUE || hint_has_word(name, traded)) &&
              pattern_finds(&mint, value)))) ||
           (hint < HINT_SECRET && hint_has_word(name, coins) && pattern_finds(&address, value));
}

bool hint_fits(Hint hint, Bytes name, Bytes value)
{
    if (!hint || value.size < SHORTEST_PASSWORD ||
        !(is_generated(hint, value) || is_chosen(hint, value)) || looks_like_placeholder(value))
        return false;
    return !pattern_finds(&file_name, value) &&
           (hint == HINT_PASSWORD || !is_public(hint, name, value));
}
