#include "engine/policy/secrets/looks.h"

#include "engine/base/pattern.h"
#include "engine/policy/secrets/secrets.h"

#include <ctype.h>
#include <sys/param.h>

enum { SHORTEST_RANDOM = 16, LONG_RANDOM = 32, FEWEST_DISTINCT = 9 };

Census looks_census(Bytes value)
{
    enum { SEPARATOR, LOWER, UPPER, DIGIT, SIGN } before = SEPARATOR, class;
    Census census = {0};
    bool seen[256] = {0};
    const unsigned char *data = (const unsigned char *)value.data;
    for (size_t i = 0; i < value.size; i++, before = class) {
        int byte = data[i];
        class = strchr("_-./:", byte) || byte >= 0x80 ? SEPARATOR
                : islower(byte)                       ? LOWER
                : isupper(byte)                       ? UPPER
                : isdigit(byte)                       ? DIGIT
                                                      : SIGN;
        census.lower += class == LOWER;
        census.upper += class == UPPER;
        census.digits += class == DIGIT;
        census.hex += isxdigit(byte) != 0;
        census.distinct += !seen[byte];
        seen[byte] = true;
        census.switches += class != before && class != SEPARATOR && before != SEPARATOR &&
                           !(before == UPPER && class == LOWER);
        census.predictable += i > 0 && (byte == data[i - 1] || byte == data[i - 1] + 1);
    }
    return census;
}

/* As word, Word or WORD. Any mix of cases would turn up in real keys by chance too often. `words`
 * are parted by spaces. */
static bool has_word(Bytes value, const char *words)
{
    for (size_t size; *words; words += size + (words[size] != '\0')) {
        size = strcspn(words, " ");
        for (size_t at = 0; at + size <= value.size; at++) {
            const char *here = value.data + at;
            if ((here[0] | 0x20) != (words[0] | 0x20))
                continue;
            size_t capital = 0;
            while (capital < size && here[capital] == toupper(words[capital]))
                capital++;
            if (capital == size || memcmp(here + 1, words + 1, size - 1) == 0)
                return true;
        }
    }
    return false;
}

bool looks_like_placeholder(Bytes value)
{
    static const char words[] =
        "example placeholder your xxxxx changeme change_me change-me replace insert dummy fake "
        "sample masked redacted ... *** 1234567890 abcdefgh "
        /* Parts of the examples that jwt.io, Stripe, GitHub and Azure's emulator publish. */
        "eyJzdWIiOiIxMjM0NTY3ODkwIi 4eC39HqLyjWDarjt 16C7e42F292c6912 Eby8vdM02xNOcqFl "
        /* Basic authorization's usual examples: user:pass, username:password and RFC 7617's. */
        "dXNlcjpwYXNz dXNlcm5hbWU6cGFzc3dvcm QWxhZGRpbjpvcGVu";
    return looks_census(value).predictable * 2 > value.size || has_word(value, words);
}

bool looks_mixed(Bytes value)
{
    return looks_census(value).switches >= 3;
}

static bool is_uuid(Bytes value, const Census *census)
{
    return value.size == 36 && census->hex == 32 && value.data[8] == '-' && value.data[13] == '-';
}

/* Text written as &#229;, &lt; or %C3 changes class at nearly every byte, as a key does. */
static bool is_mostly_escapes(Bytes value)
{
    static Pattern escape = {"%[[:xdigit:]]{2}|&(?=..)#?[[:alnum:]]*+;"};
    size_t escaped = 0;
    PatternMatch match;
    for (Bytes rest = value; pattern_take(&escape, &rest, &match);)
        escaped += match.group[0].size;
    return escaped * 3 >= value.size;
}

bool looks_random(Bytes value)
{
    if (value.size < SHORTEST_RANDOM || strchr("$%", value.data[0]) ||
        memcmp(value.data, "__", 2) == 0 || memmem(value.data, value.size, "://", 3))
        return false;
    Census census = looks_census(value);
    if (census.distinct < FEWEST_DISTINCT || is_uuid(value, &census) || is_mostly_escapes(value))
        return false;
    /* Words have a capital each at most, where chance gives nearly as many as small letters. */
    bool cases_even = census.upper * 7 >= value.size * 2 && census.lower * 6 >= value.size;
    bool one_long_word = value.size >= LONG_RANDOM &&
                         (census.upper + census.digits == value.size || census.hex == value.size);
    if (cases_even || one_long_word)
        return census.switches * (value.size < LONG_RANDOM ? 6 : 10) >= value.size;
    return census.digits && census.switches * (value.size < LONG_RANDOM ? 4 : 5) >= value.size;
}

bool looks_like_digest(Bytes value)
{
    size_t size = value.size;
    return (size == 32 || size == 40 || size == 64 || size == 128) &&
           looks_census(value).hex == size;
}

bool looks_like_sample_password(Bytes value)
{
    static const char words[] = "pass pwd secret token key admin root guest test postgres bar";
    bool variable =
        value.size > 1 && value.data[0] == '$' && !islower((unsigned char)value.data[1]);
    if (value.size < 6 || variable || strchr("%<[*", value.data[0]) ||
        memchr(value.data, '{', value.size))
        return true;
    const char *ending = has_word(value, "pass secret") ? "1234!" : "1234";
    while (value.size && strchr(ending, value.data[value.size - 1]))
        value.size--;
    Census census = looks_census(value);
    return census.digits == 0 && census.switches <= 2 && has_word(value, words);
}

bool looks_like_word(Bytes value)
{
    enum { LONGER_THAN_A_NAME = 20 };
    for (size_t i = 0; i < value.size; i++)
        if (isascii(value.data[i]) && !isalpha(value.data[i]) && !strchr("_.", value.data[i]))
            return false;
    return value.size < LONGER_THAN_A_NAME && looks_census(value).switches < 2;
}

bool looks_like_password(Bytes value)
{
    Census census = looks_census(value);
    bool name = memchr(value.data, '_', value.size) || memchr(value.data, '.', value.size);
    return census.digits && !looks_like_sample_password(value) &&
           (census.switches >= (name ? 5 : 3) || (!name && census.upper && census.lower));
}

static size_t base64_reach(const char *from, ptrdiff_t step, size_t most, const char *signs)
{
    size_t size = 0;
    for (; size < most; size++) {
        char byte = from[(ptrdiff_t)size * step];
        if (byte <= 0 || !(isalnum(byte) || strchr(signs, byte)))
            break;
    }
    return size;
}

bool looks_buried(Bytes bytes, Bytes value)
{
    enum { LONG_RUN = 256 };
    size_t at = (size_t)(value.data - bytes.data);
    size_t before = MIN(at, LONG_RUN), after = MIN(bytes.size - at, LONG_RUN);
    for (const char *signs = "+/"; signs; signs = signs[0] == '+' ? "-_" : NULL) {
        size_t left = before ? base64_reach(value.data - 1, -1, before, signs) : 0;
        size_t right = base64_reach(value.data, 1, after, signs);
        Bytes run = {value.data - left, left + right};
        if (run.size >= LONG_RUN && (right >= value.size || right == LONG_RUN) && looks_random(run))
            return true;
    }
    return false;
}

bool looks_used(Bytes text, Bytes part)
{
    static Pattern used = {"(?:\\.[A-Za-z_]\\w{0,80}+){0,8}+(?:\\(| {1,8}+= )"};
    Bytes use;
    size_t end = (size_t)(part.data - text.data) + part.size;
    return end < text.size && strchr("(. ", text.data[end]) &&
           pattern_match_at(&used, text, end, &use) == PATTERN_FOUND;
}

bool looks_like_operand(Bytes text, Bytes part)
{
    enum { REACH = 256 };
    /* None of these programs takes a password. */
    static Pattern before = {
        "(?:^|[('\"`]|\\\\n|sudo |then |do |bin/)\\s*+"
        "(?:rm|rmdir|unlink|shred|mv|cp|ln|dd|chmod|chown|truncate|kill|pkill|killall|cd|cat|"
        "tee|touch)(?: |['\"],)(?:[^<:=)#\\\\]++|(?<= if| of)=)*+(*SKIP)$|"
        "[\\w'\"] >>? ?[\\w./~-]*+$"};
    size_t size = 0, most = MIN((size_t)(part.data - text.data), REACH);
    while (size < most && !strchr("\n;&|", *(part.data - size - 1)))
        size++;
    return size && pattern_finds(&before, (Bytes){part.data - size, size}) &&
           !secrets_looks_generated(part);
}

bool looks_like_code(Bytes text, Bytes part)
{
    /* Not Summer(2031), and not after or before a sign that no expression has there. */
    static Pattern call = {"^(?!\\w+\\(\\d+\\)$)(?>(?:'[^']*+'|\"[^\"]*+\"|!=|[^$?!`#'\"])*?"
                           "\\b(?!\\d)\\w{0,40}?[a-z_]{2}\\w{0,40}+\\().*\\)(?![\\w!$?])"};
    static Pattern command = {"\\$\\([a-z/]{2}[^)]*+\\)|`[a-z/]{2}[^`]*+`|"
                              "[;|][a-z/]{2,}+[;|<>$]|&&[a-z/]{2}|\\$\\{?IFS"};
    return looks_used(text, part) || looks_like_operand(text, part) ||
           pattern_finds(&command, part) ||
           (memchr(part.data, '(', part.size) && pattern_finds(&call, part));
}

bool secrets_is_distinct(Bytes value)
{
    enum { LONGER_THAN_A_NAME = 12, LONGER_THAN_A_WORD = 20 };
    Census census = looks_census(value);
    if (census.distinct < 5 || (looks_like_placeholder(value) && !looks_mixed(value)))
        return false;
    if (value.size >= LONGER_THAN_A_WORD || looks_random(value) || looks_like_password(value))
        return true;
    return value.size >= LONGER_THAN_A_NAME && !looks_like_sample_password(value) &&
           (value.size >= SHORTEST_RANDOM || census.switches);
}

bool secrets_looks_generated(Bytes value)
{
    return looks_random(value) && !looks_like_placeholder(value);
}
