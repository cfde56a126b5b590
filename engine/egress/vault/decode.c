#include "engine/egress/vault/decode.h"

#include "engine/base/text.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

/* Any other entry of a table is a digit's value. An indent counts as a gap only after one. */
enum { GAP = 64, INDENT, OTHER };

static uint8_t tables[2][UCHAR_MAX + 1];
static const unsigned digit_bits[] = {[DIGITS_BASE64] = 6, [DIGITS_HEX] = 4};

static void set_digits(uint8_t *table, const char *digits, uint8_t value, uint8_t step)
{
    for (; *digits; digits++, value += step)
        table[(unsigned char)*digits] = value;
}

static void fill_tables(void)
{
    uint8_t *base64 = tables[DIGITS_BASE64], *hex = tables[DIGITS_HEX];
    memset(tables, OTHER, sizeof tables);
    set_digits(base64, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 0, 1);
    set_digits(base64, "-_", 62, 1);
    set_digits(base64, "\r\n", GAP, 0);
    set_digits(base64, " \t", INDENT, 0);
    set_digits(hex, "0123456789abcdef", 0, 1);
    set_digits(hex, "ABCDEF", 10, 1);
    set_digits(hex, "\r\n\t :", GAP, 0);
}

static const uint8_t *table_of(DigitKind kind)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    return tables[kind];
}

static void empty(Buf *buf, size_t room)
{
    buf->size = 0;
    buf_reserve(buf, room);
}

bool decode_next_run(Bytes text, size_t least, DigitRun *run)
{
    const uint8_t *table = table_of(run->kind), *data = (const uint8_t *)text.data;
    size_t needed = least * CHAR_BIT / digit_bits[run->kind];
    empty(&run->digits, text.size - run->end);
    char *digits = run->digits.data;
    size_t count = 0, start = run->end, at = start;
    for (uint8_t before = OTHER; at < text.size; at++) {
        uint8_t class = table[data[at]];
        class = class == INDENT && before == GAP ? GAP : class;
        if (class > GAP && count >= needed)
            break;
        /* Without branches, which text of short words would mispredict at every word. */
        start = count ? start : at;
        digits[count] = (char)class;
        count = (count + (class < GAP)) & -(size_t)(class <= GAP);
        before = class;
    }
    run->start = start;
    run->end = at;
    buf_resize(&run->digits, count);
    return count >= needed;
}

void decode_run(const DigitRun *run, size_t skipped, Buf *out)
{
    empty(out, run->digits.size);
    const char *digits = run->digits.data;
    char *bytes = out->data;
    unsigned width = digit_bits[run->kind], bits = 0, held = 0;
    size_t size = 0;
    for (size_t at = skipped, end = run->digits.size; at < end; at++) {
        bits = bits << width | (unsigned)digits[at];
        held += width;
        if (held >= CHAR_BIT) {
            held -= CHAR_BIT;
            bytes[size++] = (char)(bits >> held);
        }
    }
    buf_resize(out, size);
}

/* The number that `count` hex digits at `at` spell, or -1. */
static int32_t hex_at(Bytes text, size_t at, size_t count)
{
    const uint8_t *table = table_of(DIGITS_HEX);
    int32_t number = 0;
    for (size_t i = at; i < at + count; i++) {
        if (i >= text.size || table[(unsigned char)text.data[i]] >= GAP)
            return -1;
        number = number << 4 | table[(unsigned char)text.data[i]];
    }
    return number;
}

typedef struct {
    size_t size; /* 0 if there is no escape here */
    int32_t value;
    bool wide; /* a character, where the others are a byte */
} Escape;

static Escape unicode_escape(Bytes rest)
{
    int32_t high = hex_at(rest, 2, 4), low = hex_at(rest, 8, 4);
    if (high >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10 && rest.data[6] == '\\')
        return (Escape){12, 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff), true};
    return (Escape){high < 0 || high >> 11 == 0xd800 >> 11 ? 0 : 6, high, true};
}

static Escape escape_at(Bytes rest)
{
    static const char letters[] = "nrtbf\\/\"'", meanings[] = "\n\r\t\b\f\\/\"'";
    if (rest.size < 2)
        return (Escape){0};
    if (rest.data[0] == '%' || rest.data[1] == 'x') {
        size_t marks = rest.data[0] == '%' ? 1 : 2;
        int32_t byte = hex_at(rest, marks, 2);
        return (Escape){byte < 0 ? 0 : marks + 2, byte};
    }
    if (rest.data[1] == 'u')
        return unicode_escape(rest);
    const char *letter = rest.data[1] ? strchr(letters, rest.data[1]) : NULL;
    return letter ? (Escape){2, meanings[letter - letters]} : (Escape){0};
}

/* Moves `at` to the next escape, or to the end. */
static Escape next_escape(Bytes text, char mark, size_t *at)
{
    for (const char *found; (found = memchr(text.data + *at, mark, text.size - *at)); ++*at) {
        *at = (size_t)(found - text.data);
        Escape escape = escape_at((Bytes){found, text.size - *at});
        if (escape.size)
            return escape;
    }
    *at = text.size;
    return (Escape){0};
}

bool decode_has_escape(Bytes text, char mark)
{
    size_t at = 0;
    return next_escape(text, mark, &at).size;
}

size_t decode_escapes(Bytes text, char mark, size_t most, Buf *out)
{
    empty(out, text.size);
    size_t at = 0;
    while (at < text.size && out->size < most) {
        size_t start = at;
        Escape escape = next_escape(text, mark, &at);
        if (at - start >= most - out->size)
            return start + most - out->size;
        buf_add(out, text.data + start, at - start);
        if (escape.size && escape.wide)
            text_add_codepoint(out, escape.value);
        else if (escape.size)
            buf_add_char(out, (char)escape.value);
        at += escape.size;
    }
    return at;
}

static bool is_narrow(char byte)
{
    return byte && !((unsigned char)byte >> 7);
}

bool decode_next_wide(Bytes bytes, size_t least, size_t *start, Buf *out)
{
    const char *data = bytes.data, *nul;
    for (size_t at = *start;
         at + 2 < bytes.size && (nul = memchr(data + at + 1, 0, bytes.size - at - 1)); at++) {
        *start = at = (size_t)(nul - data) - 1;
        if (!is_narrow(data[at]))
            continue;
        while (at + 2 < bytes.size && !data[at + 1] && is_narrow(data[at + 2]))
            at += 2;
        size_t count = (at - *start) / 2 + 1;
        if (count < least)
            continue;
        empty(out, count);
        for (size_t i = 0; i < count; i++)
            out->data[i] = data[*start + 2 * i];
        buf_resize(out, count);
        return true;
    }
    return false;
}

Unpacked decode_packed(Bytes stream, Packing packing, size_t most, Buf *out)
{
    enum { STEP = 16 * 1024, GZIP_WRAPPER = 16 };
    static const int window_bits[] = {[PACKED_GZIP] = MAX_WBITS + GZIP_WRAPPER,
                                      [PACKED_ZLIB] = MAX_WBITS,
                                      [PACKED_ZIP] = -MAX_WBITS,
                                      [PACKED_RAW] = -MAX_WBITS};
    z_stream z = {.next_in = (const Bytef *)stream.data,
                  .avail_in = stream.size < UINT_MAX ? (uInt)stream.size : UINT_MAX};
    int status = inflateInit2(&z, window_bits[packing]);
    Bytef piece[STEP];
    buf_resize(out, 0);
    while (status == Z_OK && out->size <= most) {
        z.next_out = piece;
        z.avail_out = STEP;
        status = inflate(&z, Z_NO_FLUSH);
        buf_add(out, piece, STEP - z.avail_out);
    }
    /* A stream that was not read for want of memory must not pass as a clean one. */
    if (status == Z_MEM_ERROR || status == Z_VERSION_ERROR)
        mem_require(NULL);
    inflateEnd(&z);
    return (Unpacked){z.total_in, status == Z_STREAM_END};
}
