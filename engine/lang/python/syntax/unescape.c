/* The backslash escapes of string and bytes literals. */
#include "engine/base/text.h"
#include "engine/lang/python/syntax/parser.h"
#include "engine/lang/python/syntax/word.h"

static const char simple_escapes[256] = {
    ['\\'] = '\\', ['\''] = '\'', ['"'] = '"',  ['a'] = '\a', ['b'] = '\b',
    ['f'] = '\f',  ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t', ['v'] = '\v',
};

/* Unicode's names for the ASCII characters other than letters. */
static const char *const ascii_names[128] = {
    [0] = "NULL",
    ['\t'] = "CHARACTER TABULATION",
    "LINE FEED",
    ['\r'] = "CARRIAGE RETURN",
    [0x1b] = "ESCAPE",
    [' '] = "SPACE",
    "EXCLAMATION MARK",
    "QUOTATION MARK",
    "NUMBER SIGN",
    "DOLLAR SIGN",
    "PERCENT SIGN",
    "AMPERSAND",
    "APOSTROPHE",
    "LEFT PARENTHESIS",
    "RIGHT PARENTHESIS",
    "ASTERISK",
    "PLUS SIGN",
    "COMMA",
    "HYPHEN-MINUS",
    "FULL STOP",
    "SOLIDUS",
    "DIGIT ZERO",
    "DIGIT ONE",
    "DIGIT TWO",
    "DIGIT THREE",
    "DIGIT FOUR",
    "DIGIT FIVE",
    "DIGIT SIX",
    "DIGIT SEVEN",
    "DIGIT EIGHT",
    "DIGIT NINE",
    "COLON",
    "SEMICOLON",
    "LESS-THAN SIGN",
    "EQUALS SIGN",
    "GREATER-THAN SIGN",
    "QUESTION MARK",
    "COMMERCIAL AT",
    ['['] = "LEFT SQUARE BRACKET",
    "REVERSE SOLIDUS",
    "RIGHT SQUARE BRACKET",
    "CIRCUMFLEX ACCENT",
    "LOW LINE",
    "GRAVE ACCENT",
    ['{'] = "LEFT CURLY BRACKET",
    "VERTICAL LINE",
    "RIGHT CURLY BRACKET",
    "TILDE",
};

typedef struct {
    const char *at, *end;
    bool bytes, unknown;
    const char *error;
} EscapeReader;

static bool is_named(Bytes name, const char *start, size_t more)
{
    return name.size == strlen(start) + more &&
           strncasecmp(name.data, start, name.size - more) == 0;
}

static int32_t ascii_named(Bytes name)
{
    unsigned letter = word_digit(name.data[name.size - 1]) - 10;
    if (letter < 26 && is_named(name, "LATIN SMALL LETTER ", 1))
        return (int32_t)('a' + letter);
    if (letter < 26 && is_named(name, "LATIN CAPITAL LETTER ", 1))
        return (int32_t)('A' + letter);
    for (int32_t code = 0; code < 128; code++)
        if (ascii_names[code] && is_named(name, ascii_names[code], 0))
            return code;
    return -1;
}

static uint32_t named_character(EscapeReader *reader)
{
    const char *open = reader->at;
    const char *close = open + 1;
    while (close < reader->end && (word_digit(*close) < 36 || *close == ' ' || *close == '-'))
        close++;
    if (close >= reader->end || *open != '{' || *close != '}' || close == open + 1) {
        reader->error = "\\N needs a character's name in braces: for a path, use r\"...\"";
        return 0;
    }
    reader->at = close + 1;
    int32_t code = ascii_named((Bytes){open + 1, (size_t)(close - open - 1)});
    reader->unknown |= code < 0;
    return code < 0 ? 0xfffd : (uint32_t)code;
}

static uint32_t digits(EscapeReader *reader, unsigned base, int count)
{
    uint32_t value = 0;
    for (; count && reader->at < reader->end && word_digit(*reader->at) < base; count--)
        value = value * base + word_digit(*reader->at++);
    if ((count && base == 16) || value > 0x10ffff)
        reader->error = "a \\x, \\u or \\U escape is not valid: for a path, use r\"...\"";
    return value;
}

/* Reads what follows a backslash. An unknown escape leaves the backslash in the value. */
static uint32_t escaped_character(EscapeReader *reader)
{
    if (reader->at == reader->end)
        return '\\';
    if (word_digit(*reader->at) < 8)
        return digits(reader, 8, 3);
    unsigned char letter = (unsigned char)*reader->at++;
    if (simple_escapes[letter])
        return (unsigned char)simple_escapes[letter];
    if (letter == 'x')
        return digits(reader, 16, 2);
    if (!reader->bytes && (letter == 'u' || letter == 'U'))
        return digits(reader, 16, letter == 'u' ? 4 : 8);
    if (!reader->bytes && letter == 'N')
        return named_character(reader);
    reader->at--;
    return '\\';
}

const char *unescape(Buf *out, Bytes body, bool bytes, bool *unknown)
{
    EscapeReader reader = {body.data, body.data + body.size, bytes};
    while (!reader.error) {
        const char *backslash = memchr(reader.at, '\\', (size_t)(reader.end - reader.at));
        buf_add(out, reader.at, (size_t)((backslash ? backslash : reader.end) - reader.at));
        if (!backslash)
            break;
        reader.at = backslash + 1;
        if (reader.at < reader.end && *reader.at == '\n') {
            reader.at++;
            continue;
        }
        uint32_t code = escaped_character(&reader);
        if (bytes)
            buf_add_char(out, (char)code);
        else
            text_add_codepoint(out, (int32_t)code);
    }
    *unknown |= reader.unknown;
    return reader.error;
}
